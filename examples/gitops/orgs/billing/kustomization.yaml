apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [namespace.yaml, org.yaml, toolbox.yaml, access.yaml, nightly.yaml]
configMapGenerator:
  - {name: nightly, namespace: billing-jobs, files: [report.py]}
