# Bulk downloads wait for approval although they are reads, and so does an upload past 100 kB.
#   paddock policy test data-export.yaml
apiVersion: paddock.dev/v1alpha1
kind: Org
metadata:
  name: acme
spec:
  environment: production
  policy:
    tools:
      - name: crm
        url: https://crm.example.com/api/
        methods: [GET, POST]
    rules:
      - name: crm-writes
        when: op == "http_request" && args.profile == "crm" && args.method == "POST"
        effect: Allow
      - name: exports
        when: op == "http_request" && (args.path.matches("(?i)/exports?(/|$)") || size > 100000)
        effect: RequireApproval
        message: data leaves in bulk
---
tests:
  - name: one contact needs nobody
    op: http_request
    args: {profile: crm, path: /contacts/7}
    expect: Allow
  - name: all of them wait
    op: http_request
    args: {profile: crm, path: /contacts/Export}
    expect: RequireApproval
    rule: exports
  - name: a note needs nobody
    op: http_request
    args: {profile: crm, method: POST, path: /notes, body: called back}
    expect: Allow
    rule: crm-writes
  - name: a large upload waits
    op: http_request
    args: {profile: crm, method: POST, path: /notes}
    size: 100001
    expect: RequireApproval
    rule: exports
