# Generated from the Java types by CrdDriftTest. Do not edit.
apiVersion: "apiextensions.k8s.io/v1"
kind: "CustomResourceDefinition"
metadata:
  name: "orgs.paddock.dev"
  annotations:
    helm.sh/resource-policy: "keep"
spec:
  group: "paddock.dev"
  names:
    kind: "Org"
    categories:
    - "paddock"
    plural: "orgs"
    singular: "org"
  scope: "Cluster"
  versions:
  - additionalPrinterColumns:
    - jsonPath: ".status.conditions[?(@.type==\"Ready\")].status"
      name: "Ready"
      priority: 0
      type: "string"
    - jsonPath: ".status.conditions[?(@.type==\"Ready\")].reason"
      name: "Reason"
      priority: 0
      type: "string"
    - jsonPath: ".status.namespace"
      name: "Namespace"
      priority: 0
      type: "string"
    - jsonPath: ".spec.environment"
      name: "Environment"
      priority: 0
      type: "string"
    - jsonPath: ".status.policyHash"
      name: "Policy"
      priority: 1
      type: "string"
    - jsonPath: ".metadata.creationTimestamp"
      name: "Age"
      priority: 0
      type: "date"
    name: "v1alpha1"
    schema:
      openAPIV3Schema:
        description: "An organisation: a namespace, the signers that it trusts, and its policy. Whoever may edit it is the root of trust."
        properties:
          spec:
            properties:
              acceptedPolicyHashes:
                description: "Earlier policies that manifests may still be signed for, so that a policy change is not an outage."
                items:
                  properties:
                    hash:
                      description: "The earlier status.policyHash."
                      pattern: "^sha256:[0-9a-f]{64}$"
                      type: "string"
                    until:
                      description: "When it stops being accepted, in RFC 3339 form."
                      pattern: "^[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}([.][0-9]{1,9})?(Z|[+-][0-9]{2}:[0-9]{2})$"
                      type: "string"
                  required:
                  - "hash"
                  - "until"
                  type: "object"
                maxItems: 32
                type: "array"
              adoptData:
                description: "True gives this Org the ledger and artifacts of an earlier Org of the same name."
                type: "boolean"
              approvals:
                description: "How operations wait for approval."
                properties:
                  timeout:
                    description: "How long an operation waits before it is denied. The default is 1h."
                    pattern: "^([0-9]{1,6}(ms|s|m|h|d)){1,5}$"
                    type: "string"
                  webhook:
                    description: "Where a signed notice of each waiting operation is sent."
                    properties:
                      caBundle:
                        description: "CA certificates in PEM form, if the server's is not public."
                        type: "string"
                      secretKeyRef:
                        description: "The key with which notices are signed."
                        properties:
                          key:
                            description: "The key within it."
                            pattern: "^[-._a-zA-Z0-9]{1,253}$"
                            type: "string"
                          name:
                            description: "The object's name."
                            pattern: "^[a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?$"
                            type: "string"
                        required:
                        - "key"
                        - "name"
                        type: "object"
                      url:
                        description: "The URL to post to. http:// is allowed only inside policy.privateRanges."
                        pattern: "^https?://"
                        type: "string"
                    required:
                    - "secretKeyRef"
                    - "url"
                    type: "object"
                type: "object"
              environment:
                default: "production"
                description: "Manifests must be signed for this environment. Only development allows the dangerous modes and self-approval."
                enum:
                - "development"
                - "production"
                - "staging"
                type: "string"
              limits:
                description: "What the Org's runs may use."
                properties:
                  cpu:
                    anyOf:
                    - type: "integer"
                    - type: "string"
                    description: "CPU for each run. The default is 1."
                    x-kubernetes-int-or-string: true
                    pattern: "^[0-9]{1,12}([.][0-9]{1,3})?(m|k|M|G|T|Ki|Mi|Gi|Ti)?$"
                  maxConcurrentRuns:
                    description: "Runs beyond this number wait in order. The default is 50."
                    maximum: 100000
                    minimum: 1
                    type: "integer"
                  memory:
                    anyOf:
                    - type: "integer"
                    - type: "string"
                    description: "Memory for each run. The default is 512Mi."
                    x-kubernetes-int-or-string: true
                    pattern: "^[0-9]{1,12}([.][0-9]{1,3})?(m|k|M|G|T|Ki|Mi|Gi|Ti)?$"
                  processes:
                    description: "Processes and threads for each run. The default is 128."
                    maximum: 1000000
                    minimum: 2
                    type: "integer"
                  requestsPerSecond:
                    description: "Requests to the HTTP API and MCP, from all callers together. The default is 5000."
                    maximum: 1000000
                    minimum: 1
                    type: "integer"
                  storage:
                    anyOf:
                    - type: "integer"
                    - type: "string"
                    description: "Artifacts of the whole Org. The default is 10Gi."
                    x-kubernetes-int-or-string: true
                    pattern: "^[0-9]{1,12}([.][0-9]{1,3})?(m|k|M|G|T|Ki|Mi|Gi|Ti)?$"
                  workspace:
                    anyOf:
                    - type: "integer"
                    - type: "string"
                    description: "Disk for each run. The default is 1Gi."
                    x-kubernetes-int-or-string: true
                    pattern: "^[0-9]{1,12}([.][0-9]{1,3})?(m|k|M|G|T|Ki|Mi|Gi|Ti)?$"
                type: "object"
              namespace:
                description: "The Org's namespace; org-<name> if left out. An existing one must carry the label paddock.dev/org=<name>. Immutable."
                pattern: "^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$"
                type: "string"
              pods:
                description: "Where and how runner pods run."
                properties:
                  imagePullSecrets:
                    description: "Secrets in the Org's namespace for pulling runner images."
                    items:
                      properties:
                        name:
                          description: "The Secret's name."
                          type: "string"
                      required:
                      - "name"
                      type: "object"
                    type: "array"
                  nodeSelector:
                    additionalProperties:
                      type: "string"
                    description: "Labels that a node must have."
                    type: "object"
                  runtimeClassName:
                    description: "A RuntimeClass, such as one for Kata Containers. Its kernel needs Landlock."
                    type: "string"
                  seccompProfile:
                    description: "A seccomp profile on the nodes, relative to the kubelet's seccomp folder. Default: the runtime's."
                    type: "string"
                  tolerations:
                    description: "Taints that runner pods tolerate."
                    items:
                      properties:
                        effect:
                          description: "NoSchedule, PreferNoSchedule or NoExecute."
                          pattern: "^(NoSchedule|PreferNoSchedule|NoExecute|)$"
                          type: "string"
                        key:
                          description: "The taint's key."
                          type: "string"
                        operator:
                          description: "Exists or Equal."
                          pattern: "^(Exists|Equal)$"
                          type: "string"
                        tolerationSeconds:
                          description: "How long a NoExecute taint is tolerated."
                          type: "integer"
                        value:
                          description: "The taint's value."
                          type: "string"
                      type: "object"
                    type: "array"
                type: "object"
              policy:
                description: "Rules, tools and redaction. Manifests are signed for its hash."
                properties:
                  privateRanges:
                    description: "Address ranges, in CIDR form, that the gateway may connect to although they are private."
                    items:
                      type: "string"
                    type: "array"
                  redactPatterns:
                    description: "RE2 patterns whose matches read [redacted]."
                    items:
                      type: "string"
                    type: "array"
                  rules:
                    description: "Among the rules that match, Deny beats RequireApproval beats Allow."
                    items:
                      properties:
                        effect:
                          description: "Allow, RequireApproval or Deny."
                          pattern: "^(Allow|RequireApproval|Deny)$"
                          type: "string"
                        message:
                          description: "Shown with the denial or the grant."
                          type: "string"
                        name:
                          description: "The name that a denial or a grant shows."
                          pattern: "^[A-Za-z0-9][A-Za-z0-9._+-]{0,127}$"
                          type: "string"
                        when:
                          description: "A CEL condition over op, args, size, manifest, run and now."
                          type: "string"
                      required:
                      - "effect"
                      - "name"
                      - "when"
                      type: "object"
                    maxItems: 500
                    type: "array"
                  tools:
                    description: "The APIs that agents may call through the gateway, which adds their credentials."
                    items:
                      properties:
                        allowedHeaders:
                          description: "Headers that a caller may set, besides the usual ones such as Accept and Content-Type."
                          items:
                            type: "string"
                          type: "array"
                        caBundle:
                          description: "CA certificates in PEM form, if the server's is not public."
                          type: "string"
                        credential:
                          description: "How the gateway proves itself to the server."
                          properties:
                            basic:
                              description: "Sends a user name and the secret as Authorization: Basic."
                              properties:
                                secretKeyRef:
                                  description: "The password."
                                  properties:
                                    key:
                                      description: "The key within it."
                                      pattern: "^[-._a-zA-Z0-9]{1,253}$"
                                      type: "string"
                                    name:
                                      description: "The object's name."
                                      pattern: "^[a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?$"
                                      type: "string"
                                  required:
                                  - "key"
                                  - "name"
                                  type: "object"
                                username:
                                  description: "The user name."
                                  type: "string"
                              required:
                              - "secretKeyRef"
                              - "username"
                              type: "object"
                            bearer:
                              description: "Sends the secret as Authorization: Bearer."
                              properties:
                                secretKeyRef:
                                  description: "The token."
                                  properties:
                                    key:
                                      description: "The key within it."
                                      pattern: "^[-._a-zA-Z0-9]{1,253}$"
                                      type: "string"
                                    name:
                                      description: "The object's name."
                                      pattern: "^[a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?$"
                                      type: "string"
                                  required:
                                  - "key"
                                  - "name"
                                  type: "object"
                              required:
                              - "secretKeyRef"
                              type: "object"
                            header:
                              description: "Sends the secret in a header of your choice."
                              properties:
                                name:
                                  description: "The header's name."
                                  type: "string"
                                prefix:
                                  description: "Text before the secret."
                                  type: "string"
                                secretKeyRef:
                                  description: "The secret."
                                  properties:
                                    key:
                                      description: "The key within it."
                                      pattern: "^[-._a-zA-Z0-9]{1,253}$"
                                      type: "string"
                                    name:
                                      description: "The object's name."
                                      pattern: "^[a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?$"
                                      type: "string"
                                  required:
                                  - "key"
                                  - "name"
                                  type: "object"
                              required:
                              - "name"
                              - "secretKeyRef"
                              type: "object"
                            hmac:
                              description: "Signs each request with HMAC-SHA256."
                              properties:
                                base64:
                                  description: "Whether the signature is base64, and not hexadecimal."
                                  type: "boolean"
                                header:
                                  description: "The header for the signature. X-Signature if left out."
                                  type: "string"
                                message:
                                  description: "What is signed, with the placeholders {timestamp}, {method}, {target} and {body}. If left out, these four with line feeds between them."
                                  type: "string"
                                prefix:
                                  description: "Text before the signature."
                                  type: "string"
                                secretKeyRef:
                                  description: "The key."
                                  properties:
                                    key:
                                      description: "The key within it."
                                      pattern: "^[-._a-zA-Z0-9]{1,253}$"
                                      type: "string"
                                    name:
                                      description: "The object's name."
                                      pattern: "^[a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?$"
                                      type: "string"
                                  required:
                                  - "key"
                                  - "name"
                                  type: "object"
                                timestampHeader:
                                  description: "The header for the time, in Unix seconds. X-Timestamp if left out."
                                  type: "string"
                              required:
                              - "secretKeyRef"
                              type: "object"
                            oauth2:
                              description: "Fetches OAuth 2 access tokens, and sends them as Authorization: Bearer."
                              properties:
                                clientId:
                                  description: "The client's id."
                                  type: "string"
                                refreshToken:
                                  description: "The first refresh token; the operator keeps its successors. If left out, the grant is client credentials."
                                  properties:
                                    secretKeyRef:
                                      description: "The token."
                                      properties:
                                        key:
                                          description: "The key within it."
                                          pattern: "^[-._a-zA-Z0-9]{1,253}$"
                                          type: "string"
                                        name:
                                          description: "The object's name."
                                          pattern: "^[a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?$"
                                          type: "string"
                                      required:
                                      - "key"
                                      - "name"
                                      type: "object"
                                  required:
                                  - "secretKeyRef"
                                  type: "object"
                                scopes:
                                  description: "The scopes to ask for."
                                  items:
                                    type: "string"
                                  type: "array"
                                secretInBody:
                                  description: "Whether the id and the secret go in the form, and not in Authorization: Basic."
                                  type: "boolean"
                                secretKeyRef:
                                  description: "The client's secret."
                                  properties:
                                    key:
                                      description: "The key within it."
                                      pattern: "^[-._a-zA-Z0-9]{1,253}$"
                                      type: "string"
                                    name:
                                      description: "The object's name."
                                      pattern: "^[a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?$"
                                      type: "string"
                                  required:
                                  - "key"
                                  - "name"
                                  type: "object"
                                tokenUrl:
                                  description: "The token endpoint. The tool's caBundle applies to it too."
                                  pattern: "^https?://"
                                  type: "string"
                              required:
                              - "clientId"
                              - "secretKeyRef"
                              - "tokenUrl"
                              type: "object"
                          type: "object"
                          x-kubernetes-validations:
                          - message: "a credential has exactly one of bearer, header, basic, hmac and oauth2"
                            rule: "[has(self.bearer), has(self.header), has(self.basic), has(self.hmac), has(self.oauth2)].exists_one(given, given)"
                        description:
                          description: "What the tool does, as agents are told."
                          type: "string"
                        headers:
                          additionalProperties:
                            type: "string"
                          description: "Headers sent with every request. A secret belongs in credential."
                          type: "object"
                        methods:
                          description: "The methods that may be used. GET and HEAD if left out."
                          items:
                            type: "string"
                          type: "array"
                        name:
                          description: "The name that manifests and operations use."
                          pattern: "^[A-Za-z0-9][A-Za-z0-9_-]{0,63}$"
                          type: "string"
                        paths:
                          description: "The paths that may be called, each with all beneath it; * stands for one segment. All if left out."
                          items:
                            type: "string"
                          type: "array"
                        redact:
                          description: "JSON paths, such as $..taxId, whose values in an answer read [redacted]."
                          items:
                            type: "string"
                          type: "array"
                        requestsPerMinute:
                          description: "How many requests all of the Org's runs may make in any minute. No limit if left out."
                          maximum: 1000000
                          minimum: 1
                          type: "integer"
                        timeoutMs:
                          description: "How long a request and its whole answer may take. 30000 if left out."
                          maximum: 86400000
                          minimum: 1
                          type: "integer"
                        url:
                          description: "The URL beneath which requests go. http:// is allowed only inside privateRanges."
                          pattern: "^https?://"
                          type: "string"
                      required:
                      - "name"
                      - "url"
                      type: "object"
                    maxItems: 100
                    type: "array"
                type: "object"
              retention:
                description: "How long the ledger and artifacts of a finished run are kept, such as 400d. For ever if left out."
                pattern: "^([0-9]{1,6}(ms|s|m|h|d)){1,5}$"
                type: "string"
              revoked:
                description: "Hashes that must not run. Adding one ends the affected runs."
                properties:
                  manifestHashes:
                    description: "Manifests, by status.manifestHash."
                    items:
                      type: "string"
                      pattern: "^sha256:[0-9a-f]{64}$"
                    type: "array"
                  runnerHashes:
                    description: "Runner images, by digest."
                    items:
                      type: "string"
                      pattern: "^sha256:[0-9a-f]{64}$"
                    type: "array"
                type: "object"
              signers:
                description: "Who may sign this Org's manifests. Removing a signer ends the runs that rest on it."
                items:
                  properties:
                    keyless:
                      description: "A Sigstore identity."
                      properties:
                        issuer:
                          description: "The OIDC issuer."
                          type: "string"
                        subject:
                          description: "The identity in the certificate."
                          type: "string"
                        subjectRegExp:
                          description: "An RE2 pattern that must match the whole identity."
                          type: "string"
                        trustedRoot:
                          description: "The Sigstore trusted root as JSON text, which \"paddock trusted-root\" prints."
                          type: "string"
                      required:
                      - "issuer"
                      - "trustedRoot"
                      type: "object"
                      x-kubernetes-validations:
                      - message: "a keyless signer has either subject or subjectRegExp"
                        rule: "has(self.subject) != has(self.subjectRegExp)"
                    name:
                      description: "The name that a manifest's status.signedBy shows."
                      pattern: "^[A-Za-z0-9][A-Za-z0-9._+-]{0,127}$"
                      type: "string"
                    publicKey:
                      description: "An ECDSA or RSA public key in PEM form, as in cosign.pub."
                      maxLength: 8192
                      type: "string"
                  required:
                  - "name"
                  type: "object"
                  x-kubernetes-validations:
                  - message: "a signer has either publicKey or keyless"
                    rule: "has(self.publicKey) != has(self.keyless)"
                maxItems: 32
                type: "array"
                x-kubernetes-list-type: "map"
                x-kubernetes-list-map-keys:
                - "name"
              statusExcerpts:
                description: "False keeps excerpts of output out of run statuses. The default is true."
                type: "boolean"
              suspend:
                description: "True ends every run and starts none."
                type: "boolean"
            type: "object"
            x-kubernetes-validations:
            - message: "spec.namespace is immutable"
              rule: "(has(self.__namespace__) ? has(oldSelf.__namespace__) && self.__namespace__ == oldSelf.__namespace__ : !has(oldSelf.__namespace__))"
            description: "What is asked for."
          status:
            properties:
              conditions:
                description: "Ready, SignersValid and AdmissionEnforced."
                items:
                  properties:
                    lastTransitionTime:
                      description: "When the status last changed."
                      type: "string"
                    message:
                      description: "What is wrong, and what to do."
                      type: "string"
                    observedGeneration:
                      description: "The generation that was judged."
                      type: "integer"
                    reason:
                      description: "The cause, in CamelCase."
                      type: "string"
                    status:
                      description: "True, False or Unknown."
                      type: "string"
                    type:
                      description: "What the condition is about."
                      type: "string"
                  required:
                  - "status"
                  - "type"
                  type: "object"
                type: "array"
                x-kubernetes-list-type: "map"
                x-kubernetes-list-map-keys:
                - "type"
              namespace:
                description: "The Org's namespace."
                type: "string"
              observedGeneration:
                description: "The generation that this status describes."
                type: "integer"
              policyHash:
                description: "The SHA-256 of the RFC 8785 form of spec.policy. Manifests are signed for it."
                type: "string"
            type: "object"
            description: "What the operator has seen. Only the operator writes it."
        type: "object"
        x-kubernetes-validations:
        - message: "metadata.name must be a DNS label of at most 59 characters"
          rule: "self.metadata.name.matches('^[a-z0-9]([-a-z0-9]{0,57}[a-z0-9])?$')"
        required:
        - "spec"
    served: true
    storage: true
    subresources:
      status: {}
