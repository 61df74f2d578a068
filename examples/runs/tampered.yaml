# Rejected as signature_invalid: "./dev demo" edits the manifest "tampered" after signing it.
apiVersion: paddock.dev/v1alpha1
kind: SandboxRun
metadata:
  name: tampered
  namespace: org-acme
spec:
  runnerManifest: tampered
  operations:
    - op: exec_argv
      args:
        argv: [echo, this never runs]
