# "paddock manifest sign" adds the image, the policy's hash, the times and the signature. Commit what it writes.
apiVersion: paddock.dev/v1alpha1
kind: RunnerManifest
metadata:
  name: toolbox
  namespace: org-research
spec:
  manifest:
    org: research
    name: toolbox
    environment: staging
    runnerVersion: "1"
    eventSchemaVersion: v1
    allowedOps: [artifact_read, artifact_write, artifact_list, exec_argv]
    allowedExecutables: [python, jq, cat, ls, wc]
    sandboxModes: [read-only, workspace-write, network-off]
    networkPolicy: "off"
    maxRuntimeMs: 1800000
    maxOutputBytes: 1048576
