# A write, which waits until someone approves it.
apiVersion: paddock.dev/v1alpha1
kind: SandboxRun
metadata:
  name: invoice
  namespace: org-shop
spec:
  runnerManifest: bookkeeper
  operations:
    - op: http_request
      args:
        profile: quickbooks_query
        method: POST
        path: /invoices
        body: {customer: Contoso, total: 950}
