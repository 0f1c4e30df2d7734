# A daily backup. It needs the secret weft-backup, with backup.password and ca.pem.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources: [cronjob.yaml]
