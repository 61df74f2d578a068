apiVersion: paddock.dev/v1alpha1
kind: Org
metadata:
  name: acme
spec:
  environment: production
  signers:
    - name: release
      # Put the text of cosign.pub here. "cosign generate-key-pair" makes one.
      publicKey: PUBLIC_KEY
