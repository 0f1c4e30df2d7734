# Three replicas, on three hosts. They need the same secret as one node.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../node, disruption-budget.yaml]
patches:
  - path: service.yaml
  - path: statefulset.yaml
