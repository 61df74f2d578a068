# Rejected as manifest_expired: "./dev demo" signs the manifest "last-year" with times in the past.
apiVersion: paddock.dev/v1alpha1
kind: SandboxRun
metadata:
  name: expired
  namespace: org-acme
spec:
  runnerManifest: last-year
  operations:
    - op: exec_argv
      args:
        argv: [echo, this never runs]
