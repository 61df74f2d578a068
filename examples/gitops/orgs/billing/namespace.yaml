# The label lets the Org take the namespace over. The annotations keep it, and its Secrets, when the folder is removed.
apiVersion: v1
kind: Namespace
metadata:
  name: org-billing
  labels:
    paddock.dev/org: billing
  annotations:
    kustomize.toolkit.fluxcd.io/prune: disabled
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
