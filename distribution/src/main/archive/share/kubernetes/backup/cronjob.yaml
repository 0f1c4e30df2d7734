apiVersion: batch/v1
kind: CronJob
metadata:
  name: weft-backup
spec:
  schedule: "0 3 * * *"
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 3
      template:
        spec:
          restartPolicy: Never
          automountServiceAccountToken: false
          enableServiceLinks: false
          securityContext:
            runAsNonRoot: true
            fsGroup: 10001
            fsGroupChangePolicy: OnRootMismatch
            seccompProfile: {type: RuntimeDefault}
          containers:
            - name: backup
              image: weft
              imagePullPolicy: IfNotPresent
              command: [/opt/weft/share/scripts/rotate-backups, /backups, "7"]
              args: [--user=backup, --password-file=/etc/weft/backup.password]
              env:
                - {name: WEFT_URL, value: "tcp://weft:7650?sslEnabled=true&trustStorePath=/etc/weft/ca.pem"}
              resources:
                requests: {cpu: 500m, memory: 1Gi}
                limits: {memory: 1Gi}
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities: {drop: [ALL]}
              volumeMounts:
                - {name: backups, mountPath: /backups}
                - {name: login, mountPath: /etc/weft, readOnly: true}
          volumes:
            - name: backups
              persistentVolumeClaim: {claimName: weft-backups}
            - name: login
              secret: {secretName: weft-backup}
---
# Room for the seven backups that are kept, and the one that is being made.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: weft-backups
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 160Gi}
