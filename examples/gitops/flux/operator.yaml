apiVersion: source.toolkit.fluxcd.io/v1
kind: OCIRepository
metadata: {name: paddock, namespace: flux-system}
spec:
  interval: 1h
  url: oci://registry.example.com/paddock/charts/paddock
  ref: {tag: VERSION}
  layerSelector: {mediaType: application/vnd.cncf.helm.chart.content.v1.tar+gzip, operation: copy}
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: paddock, namespace: flux-system}
spec:
  interval: 1h
  chartRef: {kind: OCIRepository, name: paddock}
  releaseName: paddock
  targetNamespace: paddock-system
  storageNamespace: paddock-system
  install: {createNamespace: true}
  # No rollback on failure: an older operator refuses a ledger that a newer one has migrated.
  driftDetection: {mode: enabled}
  values:
    image: {repository: registry.example.com/paddock/operator}
