# "paddock manifest sign" adds the image, the policy's hash, the times and the signature. Commit what it writes.
apiVersion: paddock.dev/v1alpha1
kind: RunnerManifest
metadata:
  name: toolbox
  namespace: org-billing
spec:
  manifest:
    org: billing
    name: toolbox
    environment: production
    runnerVersion: "1"
    eventSchemaVersion: v1
    allowedOps: [artifact_read, artifact_write, artifact_list, exec_argv]
    allowedExecutables: [python]
    sandboxModes: [read-only, workspace-write, network-off]
    networkPolicy: "off"
    maxRuntimeMs: 300000
    maxOutputBytes: 1048576
  pool:
    size: 1
