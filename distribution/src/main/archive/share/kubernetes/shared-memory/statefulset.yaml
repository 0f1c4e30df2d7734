apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: weft
spec:
  template:
    spec:
      # The host makes the folder as root's, and fsGroup does not apply to a hostPath.
      initContainers:
        - name: own-sockets
          image: weft
          imagePullPolicy: IfNotPresent
          command: [chown, "10001:10001", /run/weft]
          securityContext:
            runAsNonRoot: false
            runAsUser: 0
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL], add: [CHOWN]}
          volumeMounts:
            - {name: sockets, mountPath: /run/weft}
      containers:
        - name: weft
          volumeMounts:
            - {name: sockets, mountPath: /run/weft}
      volumes:
        - name: sockets
          hostPath: {path: /run/weft, type: DirectoryOrCreate}
