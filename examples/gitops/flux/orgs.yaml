# flux-system is the GitRepository that "flux bootstrap" makes. Until the chart has made the CRDs, this is retried.
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: paddock-orgs, namespace: flux-system}
spec:
  interval: 10m
  retryInterval: 30s
  timeout: 5m
  sourceRef: {kind: GitRepository, name: flux-system}
  path: ./orgs
  prune: true
  wait: true
  # Flux's own rule takes a resource that has no status yet for healthy.
  healthCheckExprs:
    - apiVersion: paddock.dev/v1alpha1
      kind: Org
      current: status.conditions.all(c, c.status == 'True')
    - apiVersion: paddock.dev/v1alpha1
      kind: RunnerManifest
      current: status.conditions.exists(c, c.type == 'Ready' && c.status == 'True')
    - apiVersion: paddock.dev/v1alpha1
      kind: SandboxRun
      current: status.conditions.exists(c, c.type == 'Complete' && c.status == 'True')
      failed: status.conditions.exists(c, c.type == 'Failed' && c.status == 'True')
