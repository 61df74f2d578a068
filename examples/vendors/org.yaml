# An Org with two vendors. install.sh fills in the words in capitals.
apiVersion: v1
kind: Namespace
metadata:
  name: org-shop
  labels:
    paddock.dev/org: shop
---
apiVersion: paddock.dev/v1alpha1
kind: Org
metadata:
  name: shop
spec:
  environment: production
  signers:
    - name: release
      publicKey: PUBLIC_KEY
  policy:
    tools:
      - name: quickbooks_query
        description: Reads the company's books at /query, and writes invoices at /invoices.
        url: https://books.vendors.svc/v3/
        caBundle: CA_BUNDLE
        methods: [GET, POST]
        paths: [/query, /invoices]
        credential:
          oauth2:
            tokenUrl: https://books.vendors.svc/oauth/token
            clientId: paddock
            secretKeyRef: {name: vendors, key: client-secret}
            refreshToken:
              secretKeyRef: {name: vendors, key: refresh-token}
        redact: [$..taxId]
        requestsPerMinute: 60
      - name: jumio_lookup
        description: Gives the outcome of an identity check, at /checks/ID.
        url: https://identity.vendors.svc/v1/
        caBundle: CA_BUNDLE
        methods: [GET]
        paths: [/checks]
        credential:
          hmac:
            secretKeyRef: {name: vendors, key: signing-key}
        redact: [$.document.number, $..dateOfBirth]
    # The stand-ins are in the cluster. A real vendor has a public address and a public CA, and needs neither field.
    privateRanges: PRIVATE_RANGES
    rules:
      - name: scripts-may-use-tools
        when: op == "exec_argv" && args.network == "proxy-only"
        effect: Allow
