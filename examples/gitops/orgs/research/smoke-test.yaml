# A run that lives in Git runs once. Its spec is immutable, so to run again change both its name and its key.
apiVersion: paddock.dev/v1alpha1
kind: SandboxRun
metadata:
  name: smoke-test-1
  namespace: org-research
spec:
  runnerManifest: toolbox
  idempotencyKey: smoke-test-1 # if the resource is deleted and applied again, it shows the first result
  operations:
    - op: exec_argv
      args:
        argv: [python, -c, print(6 * 7)]
