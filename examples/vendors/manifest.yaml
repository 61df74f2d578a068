apiVersion: paddock.dev/v1alpha1
kind: RunnerManifest
metadata:
  name: bookkeeper
  namespace: org-shop
spec:
  manifest:
    org: shop
    name: bookkeeper
    environment: production
    runnerVersion: "1"
    eventSchemaVersion: v1
    allowedOps: [http_request, exec_argv]
    allowedExecutables: [python]
    allowedTools: [quickbooks_query, jumio_lookup]
    sandboxModes: [read-only, network-proxy-only]
    networkPolicy: proxy-only
    maxRuntimeMs: 300000
    maxOutputBytes: 1048576
