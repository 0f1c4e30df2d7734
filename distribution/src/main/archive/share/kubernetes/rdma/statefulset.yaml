apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: weft
spec:
  template:
    metadata:
      annotations:
        # Your Multus network (macvlan, IPoIB or SR-IOV), which gives the pod an address on the RDMA port.
        k8s.v1.cni.cncf.io/networks: rdma
    spec:
      containers:
        - name: weft
          env:
            # RDMA is not encrypted, so a node with TLS offers it only with this. Clients need trustedFabric=true too.
            - {name: WEFT_TRUSTED_FABRIC, value: "true"}
          resources:
            limits:
              # The resource that your device plug-in offers.
              rdma/hca_shared_devices_a: "1"
