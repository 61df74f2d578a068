# A command with network access needs approval by default. This rule frees one team's agent to use its tools.
#   paddock policy test network-command.yaml
apiVersion: paddock.dev/v1alpha1
kind: Org
metadata:
  name: acme
spec:
  environment: production
  policy:
    rules:
      - name: reporting-agent
        when: >-
          op == "exec_argv" && args.network == "proxy-only"
          && run.requestedBy == "system:serviceaccount:org-acme:reporting"
        effect: Allow
---
tests:
  - name: a command without network needs nobody
    op: exec_argv
    args: {argv: [python, report.py]}
    expect: Allow
  - name: one with network waits
    op: exec_argv
    args: {argv: [python, report.py], network: proxy-only}
    expect: RequireApproval
  - name: the reporting agent may use the proxy
    op: exec_argv
    args: {argv: [python, report.py], network: proxy-only}
    run: {requestedBy: "system:serviceaccount:org-acme:reporting"}
    expect: Allow
    rule: reporting-agent
  - name: but no domain
    op: exec_argv
    args: {argv: [python, report.py], network: allowlist}
    run: {requestedBy: "system:serviceaccount:org-acme:reporting"}
    expect: RequireApproval
