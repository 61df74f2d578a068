# Lets acme's agents use a browser on example.com. The Org's limits must be at least these resources.
#   paddock runner build browser --push REF
#   paddock manifest sign browser.yaml --key cosign.key --org-file ../acme/org.yaml --image REF@sha256:…
apiVersion: paddock.dev/v1alpha1
kind: RunnerManifest
metadata:
  name: browser
  namespace: org-acme
spec:
  manifest:
    org: acme
    name: browser
    environment: production
    runnerVersion: "1"
    eventSchemaVersion: v1
    allowedOps: [artifact_read, artifact_write, artifact_list, http_request, browser_step]
    allowedDomains: [example.com]
    sandboxModes: [read-only, artifact-write, workspace-write, network-proxy-only]
    networkPolicy: proxy-only
    maxRuntimeMs: 900000
    maxOutputBytes: 1048576
  resources: {cpu: "2", memory: 1Gi, processes: 512}
