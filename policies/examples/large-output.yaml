# A command that may print more than 256 KiB waits for approval, and so does a write past 1 MB.
#   paddock policy test large-output.yaml
apiVersion: paddock.dev/v1alpha1
kind: Org
metadata:
  name: acme
spec:
  environment: production
  policy:
    rules:
      - name: big-output
        when: op == "exec_argv" && args.maxOutputBytes > 262144
        effect: RequireApproval
      - name: big-writes
        when: op == "artifact_write" && size > 1000000
        effect: RequireApproval
---
tests:
  - name: a command that caps its output needs nobody
    op: exec_argv
    args: {argv: [jq, ., inputs/all.json], maxOutputBytes: 262144}
    expect: Allow
  - name: without a cap it has the manifest's, and waits
    op: exec_argv
    args: {argv: [jq, ., inputs/all.json]}
    expect: RequireApproval
    rule: big-output
  - name: a small file needs nobody
    op: artifact_write
    args: {path: outputs/total.txt, content: "950"}
    expect: Allow
  - name: a large one waits
    op: artifact_write
    args: {path: outputs/all.csv, content: ""}
    size: 1000001
    expect: RequireApproval
    rule: big-writes
