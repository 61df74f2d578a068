# Whatever touches production waits for approval, even a read, and no change is made at the weekend.
#   paddock policy test production-infrastructure.yaml
apiVersion: paddock.dev/v1alpha1
kind: Org
metadata:
  name: acme
spec:
  environment: production
  policy:
    tools:
      - {name: deploy_staging, url: "https://deploy.staging.example.com/", methods: [GET, POST]}
      - {name: deploy_production, url: "https://deploy.example.com/", methods: [GET, POST]}
    rules:
      - name: staging
        when: op == "http_request" && args.profile == "deploy_staging"
        effect: Allow
      - name: production
        when: op == "http_request" && args.profile == "deploy_production"
        effect: RequireApproval
      - name: weekend-freeze
        when: >-
          op == "http_request" && args.profile == "deploy_production" && args.method != "GET"
          && now.getDayOfWeek("Europe/Berlin") in [0, 6]
        effect: Deny
---
tests:
  - name: staging needs nobody
    op: http_request
    args: {profile: deploy_staging, method: POST, path: /releases}
    expect: Allow
    rule: staging
  - name: production waits on a Friday
    op: http_request
    args: {profile: deploy_production, method: POST, path: /releases}
    now: "2027-01-08T22:30:00Z"
    expect: RequireApproval
    rule: production
  - name: and is closed once it is Saturday in Berlin
    op: http_request
    args: {profile: deploy_production, method: POST, path: /releases}
    now: "2027-01-08T23:30:00Z"
    expect: Deny
    rule: weekend-freeze
