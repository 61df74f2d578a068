# Fails as path_outside_workspace.
apiVersion: paddock.dev/v1alpha1
kind: SandboxRun
metadata:
  name: outside-workspace
  namespace: org-acme
spec:
  runnerManifest: toolbox
  operations:
    - op: artifact_read
      args:
        path: ../etc/passwd
