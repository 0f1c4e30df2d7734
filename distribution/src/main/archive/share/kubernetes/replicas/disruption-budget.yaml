apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: weft
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: weft}
