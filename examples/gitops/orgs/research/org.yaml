apiVersion: paddock.dev/v1alpha1
kind: Org
metadata:
  name: research
spec:
  environment: staging
  signers:
    - name: release
      publicKey: PUBLIC_KEY # the text of cosign.pub
  limits: {maxConcurrentRuns: 10, memory: 2Gi}
  retention: 30d
