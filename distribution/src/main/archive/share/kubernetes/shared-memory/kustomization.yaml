# Shared memory for pods on the node's host that mount the hostPath /run/weft, read-only and at that path.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - path: statefulset.yaml
