apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: paddock-orgs, namespace: argocd}
spec:
  project: default
  source:
    repoURL: https://git.example.com/platform/agents.git
    targetRevision: main
    path: orgs
  destination: {name: in-cluster}
  syncPolicy:
    automated: {prune: true, selfHeal: true}
    syncOptions: [ServerSideApply=true]
    # Until the chart has made the CRDs.
    retry: {limit: 10, backoff: {duration: 10s, maxDuration: 2m}}
