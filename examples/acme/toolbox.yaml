# What acme's runners may do. This adds the image, the policy's hash, the times and the signature:
#   paddock manifest sign toolbox.yaml --key cosign.key --org-file org.yaml --image REF@sha256:…
apiVersion: paddock.dev/v1alpha1
kind: RunnerManifest
metadata:
  name: toolbox
  namespace: org-acme
spec:
  manifest:
    org: acme
    name: toolbox
    environment: production
    runnerVersion: "1"
    eventSchemaVersion: v1
    allowedOps: [artifact_read, artifact_write, artifact_list, exec_argv]
    allowedExecutables: [python, jq, cat, echo, env, ls, sleep, "true", wc]
    sandboxModes: [read-only, artifact-write, workspace-write, network-off]
    networkPolicy: "off"
    maxRuntimeMs: 300000
    maxOutputBytes: 1048576
  pool:
    size: 2
