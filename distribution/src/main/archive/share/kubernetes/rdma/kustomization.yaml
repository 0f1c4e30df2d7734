# RDMA, through a device plug-in and a second network. The container runtime must lift the limit on locked memory.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - path: statefulset.yaml
