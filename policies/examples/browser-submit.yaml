# Browser actions that can submit need approval by default. These rules free the search box, and rule out checkout.
#   paddock policy test browser-submit.yaml
apiVersion: paddock.dev/v1alpha1
kind: Org
metadata:
  name: acme
spec:
  environment: production
  policy:
    rules:
      - name: searching
        when: op == "browser_step" && args.action == "type" && args.selector == "#search"
        effect: Allow
      - name: no-checkout
        when: op == "browser_step" && args.url.contains("/checkout")
        effect: Deny
---
tests:
  - name: reading needs nobody
    op: browser_step
    args: {sessionId: shop, action: read}
    expect: Allow
  - name: a click waits
    op: browser_step
    args: {sessionId: shop, action: click, selector: "button[type=submit]"}
    expect: RequireApproval
  - name: typing a search needs nobody
    op: browser_step
    args: {sessionId: shop, action: type, selector: "#search", text: toner}
    expect: Allow
    rule: searching
  - name: an agent can ask for approval, whatever the rules allow
    op: browser_step
    args: {sessionId: shop, action: type, selector: "#search", text: toner, requiresApproval: true}
    expect: RequireApproval
  - name: checkout is closed
    op: browser_step
    args: {sessionId: shop, action: navigate, url: "https://shop.example.com/checkout"}
    expect: Deny
    rule: no-checkout
