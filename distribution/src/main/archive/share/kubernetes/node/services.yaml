# The one address that clients need.
apiVersion: v1
kind: Service
metadata:
  name: weft
spec:
  selector: {app.kubernetes.io/name: weft}
  # A full node is not ready, and only consumers that still reach it can empty it.
  publishNotReadyAddresses: true
  ports:
    - {name: clients, port: 7650}
---
# Gives each pod a name, such as weft-0.weft-pods.NAMESPACE.svc.
apiVersion: v1
kind: Service
metadata:
  name: weft-pods
spec:
  clusterIP: None
  selector: {app.kubernetes.io/name: weft}
  # Replicas must find each other before any of them is ready.
  publishNotReadyAddresses: true
  ports:
    - {name: clients, port: 7650}
    - {name: replicas, port: 7660}
    - {name: metrics, port: 7680}
