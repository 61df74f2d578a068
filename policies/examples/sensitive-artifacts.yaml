# Reading personnel files waits for approval. A command can read any input, so under that manifest each one waits too.
#   paddock policy test sensitive-artifacts.yaml
apiVersion: paddock.dev/v1alpha1
kind: Org
metadata:
  name: acme
spec:
  environment: production
  policy:
    rules:
      - name: personnel-files
        when: op == "artifact_read" && args.path.startsWith("inputs/personnel/")
        effect: RequireApproval
      - name: personnel-commands
        when: op == "exec_argv" && manifest == "personnel"
        effect: RequireApproval
---
tests:
  - name: another file needs nobody
    op: artifact_read
    args: {path: inputs/prices.csv}
    expect: Allow
  - name: a personnel file waits, however it is spelt
    op: artifact_read
    args: {path: /workspace/./inputs//personnel/salaries.csv}
    expect: RequireApproval
    rule: personnel-files
  - name: so does a command beside it
    op: exec_argv
    args: {argv: [cat, inputs/personnel/salaries.csv]}
    manifest: personnel
    expect: RequireApproval
    rule: personnel-commands
