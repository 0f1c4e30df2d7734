apiVersion: v1
kind: Service
metadata:
  name: weft
spec:
  # While the leader is full the followers stay ready, and take consumers to it.
  publishNotReadyAddresses: false
