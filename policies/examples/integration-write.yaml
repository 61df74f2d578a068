# A write to a vendor needs approval by default. These rules free drafts, and rule out deletion.
#   paddock policy test integration-write.yaml
apiVersion: paddock.dev/v1alpha1
kind: Org
metadata:
  name: acme
spec:
  environment: production
  policy:
    tools:
      - name: books
        url: https://books.example.com/v3/
        methods: [GET, POST, DELETE]
        credential: {bearer: {secretKeyRef: {name: books, key: token}}}
    rules:
      - name: drafts
        when: op == "http_request" && args.profile == "books" && args.path.startsWith("/drafts/")
        effect: Allow
      - name: no-deletion
        when: op == "http_request" && args.method == "DELETE"
        effect: Deny
        message: void the entry instead
---
tests:
  - name: a read needs nobody
    op: http_request
    args: {profile: books, path: /invoices}
    expect: Allow
  - name: a new invoice waits
    op: http_request
    args: {profile: books, method: POST, path: /invoices, body: {total: 950}}
    expect: RequireApproval
  - name: a draft needs nobody
    op: http_request
    args: {profile: books, method: POST, path: /drafts/7}
    expect: Allow
    rule: drafts
  - name: a path is judged as it will be sent
    op: http_request
    args: {profile: books, method: POST, path: /drafts/%2e%2e/invoices}
    expect: RequireApproval
  - name: Deny beats Allow
    op: http_request
    args: {profile: books, method: DELETE, path: /drafts/7}
    expect: Deny
    rule: no-deletion
  - name: the tool has no PUT
    op: http_request
    args: {profile: books, method: PUT, path: /drafts/7}
    expect: Deny
