# One node. It needs the secret weft, made from the folder node that make-secrets writes.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [services.yaml, statefulset.yaml]
