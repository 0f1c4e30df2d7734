apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: weft
spec:
  # Scaling does not change a group. weft replica add and remove do.
  replicas: 3
  # Gives a restarted replica time to catch up, before an update stops the next.
  minReadySeconds: 30
  template:
    spec:
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - topologyKey: kubernetes.io/hostname
              labelSelector:
                matchLabels: {app.kubernetes.io/name: weft}
      topologySpreadConstraints:
        - topologyKey: topology.kubernetes.io/zone
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: weft}
      containers:
        - name: weft
          env:
            - name: NAMESPACE
              valueFrom: {fieldRef: {fieldPath: metadata.namespace}}
            - name: WEFT_NAME
              valueFrom: {fieldRef: {fieldPath: metadata.name}}
            - name: WEFT_REPLICAS
              value: >-
                weft-0=weft-0.weft-pods.$(NAMESPACE).svc:7660,
                weft-1=weft-1.weft-pods.$(NAMESPACE).svc:7660,
                weft-2=weft-2.weft-pods.$(NAMESPACE).svc:7660
