apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: weft
spec:
  serviceName: weft-pods
  replicas: 1
  # A group forms only once all of its replicas are up.
  podManagementPolicy: Parallel
  selector:
    matchLabels: {app.kubernetes.io/name: weft}
  template:
    metadata:
      labels: {app.kubernetes.io/name: weft}
    spec:
      automountServiceAccountToken: false
      # The Services' variables would start with WEFT_, as the node's settings do.
      enableServiceLinks: false
      terminationGracePeriodSeconds: 60
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: weft
          image: weft
          imagePullPolicy: IfNotPresent
          env:
            - {name: WEFT_CONFIG, value: /etc/weft/weft.conf}
            # For commands such as: kubectl exec -it weft-0 -- weft stat --user admin
            - {name: WEFT_URL, value: "weft://localhost:7650?sslEnabled=true&trustStorePath=/etc/weft/ca.pem"}
          ports:
            - {name: clients, containerPort: 7650}
            - {name: replicas, containerPort: 7660}
            - {name: metrics, containerPort: 7680}
          # The heap is 60% of the memory limit. There is no limit on the processor, since throttling starts elections.
          resources:
            requests: {cpu: "1", memory: 2Gi}
            limits: {memory: 2Gi}
          # The port opens once the journal has been read, which may take half an hour.
          startupProbe:
            tcpSocket: {port: metrics}
            periodSeconds: 2
            failureThreshold: 900
          # Not the health check: a restart neither empties a full node nor finds a leader.
          livenessProbe:
            tcpSocket: {port: metrics}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            exec: {command: [weft-health]}
            periodSeconds: 5
            timeoutSeconds: 8
            failureThreshold: 2
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /var/lib/weft}
            - {name: config, mountPath: /etc/weft, readOnly: true}
            - {name: tmp, mountPath: /tmp}
            - {name: shm, mountPath: /dev/shm}
      volumes:
        - name: config
          secret: {secretName: weft}
        - name: tmp
          emptyDir: {}
        - name: shm
          emptyDir: {medium: Memory, sizeLimit: 512Mi}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 20Gi}
