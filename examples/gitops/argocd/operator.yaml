apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: paddock, namespace: argocd}
spec:
  project: default
  source:
    repoURL: registry.example.com/paddock/charts
    chart: paddock
    targetRevision: VERSION
    helm:
      valuesObject:
        image: {repository: registry.example.com/paddock/operator}
  destination: {name: in-cluster, namespace: paddock-system}
  syncPolicy:
    automated: {prune: true, selfHeal: true}
    syncOptions: [CreateNamespace=true, ServerSideApply=true]
