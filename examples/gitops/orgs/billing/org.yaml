apiVersion: paddock.dev/v1alpha1
kind: Org
metadata:
  name: billing
spec:
  environment: production
  signers:
    - name: release
      publicKey: PUBLIC_KEY # the text of cosign.pub
  policy:
    rules:
      - {name: big-writes, when: 'op == "artifact_write" && size > 1000000', effect: RequireApproval}
  statusExcerpts: false
  retention: 400d
