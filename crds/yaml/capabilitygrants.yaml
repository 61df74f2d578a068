# Generated from the Java types by CrdDriftTest. Do not edit.
apiVersion: "apiextensions.k8s.io/v1"
kind: "CustomResourceDefinition"
metadata:
  name: "capabilitygrants.paddock.dev"
  annotations:
    helm.sh/resource-policy: "keep"
spec:
  group: "paddock.dev"
  names:
    kind: "CapabilityGrant"
    categories:
    - "paddock"
    plural: "capabilitygrants"
    singular: "capabilitygrant"
  scope: "Namespaced"
  versions:
  - additionalPrinterColumns:
    - jsonPath: ".spec.request.run"
      name: "Run"
      priority: 0
      type: "string"
    - jsonPath: ".spec.request.op"
      name: "Op"
      priority: 0
      type: "string"
    - jsonPath: ".status.phase"
      name: "Phase"
      priority: 0
      type: "string"
    - jsonPath: ".spec.decidedBy"
      name: "Decided-By"
      priority: 0
      type: "string"
    - jsonPath: ".spec.expiresAt"
      name: "Expires"
      priority: 0
      type: "string"
    - jsonPath: ".metadata.creationTimestamp"
      name: "Age"
      priority: 0
      type: "date"
    name: "v1alpha1"
    schema:
      openAPIV3Schema:
        description: "A request to approve one operation, or an approver's standing approval of all that match a condition."
        properties:
          spec:
            properties:
              decidedBy:
                description: "Who decided. It must be the caller."
                maxLength: 512
                minLength: 1
                type: "string"
              decision:
                description: "Approved or Denied. Setting it needs the verb approve."
                pattern: "^(Approved|Denied)$"
                type: "string"
              expiresAt:
                description: "When the grant lapses, in RFC 3339 form. For a waiting operation that is a denial."
                pattern: "^[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}([.][0-9]{1,9})?(Z|[+-][0-9]{2}:[0-9]{2})$"
                type: "string"
              maxUses:
                description: "For a standing grant: how many operations it covers. No limit if left out."
                maximum: 1000000000
                minimum: 1
                type: "integer"
              request:
                description: "The operation that waits."
                properties:
                  args:
                    description: "The arguments that will be used, as JSON with invisible characters escaped. A value past 64 KiB is named by its artifact."
                    type: "string"
                  digest:
                    description: "The hash of the operation and its arguments."
                    pattern: "^sha256:[0-9a-f]{64}$"
                    type: "string"
                  op:
                    description: "The operation's name."
                    type: "string"
                  operationId:
                    description: "The operation's id."
                    type: "string"
                  page:
                    description: "For a browser step: what it will act on. It fails if this has changed by then."
                    properties:
                      element:
                        description: "The element, and for a form what it sends and where."
                        type: "string"
                      screenshot:
                        description: "The artifact that pictures the page, with the element outlined."
                        pattern: "^sha256:[0-9a-f]{64}$"
                        type: "string"
                      title:
                        description: "The title that the page gives itself."
                        type: "string"
                      url:
                        description: "The page's URL."
                        type: "string"
                    required:
                    - "screenshot"
                    - "title"
                    - "url"
                    type: "object"
                  requestedBy:
                    description: "The run's spec.requestedBy."
                    type: "string"
                  rule:
                    description: "The policy rule that asks for approval, if it is a rule."
                    type: "string"
                  run:
                    description: "The SandboxRun's name."
                    type: "string"
                  runUid:
                    description: "The SandboxRun's UID."
                    type: "string"
                  why:
                    description: "Why approval is needed."
                    type: "string"
                required:
                - "args"
                - "digest"
                - "op"
                - "operationId"
                - "run"
                - "runUid"
                - "why"
                type: "object"
              when:
                description: "For a standing grant: a CEL condition over the same variables as a policy rule."
                maxLength: 4096
                minLength: 1
                type: "string"
            required:
            - "expiresAt"
            type: "object"
            x-kubernetes-validations:
            - message: "a grant has either spec.request, which the operator writes, or spec.when"
              rule: "has(self.request) != has(self.when)"
            - message: "a standing grant needs spec.decidedBy: your own user name, which \"kubectl auth whoami\" prints"
              rule: "!has(self.when) || has(self.decidedBy)"
            - message: "set spec.decision and spec.decidedBy together; spec.maxUses is for standing grants"
              rule: "has(self.when) || (has(self.decision) == has(self.decidedBy) && !has(self.maxUses))"
            - message: "only spec.decision and spec.decidedBy can be set"
              rule: "(has(self.request) ? has(oldSelf.request) && self.request == oldSelf.request : !has(oldSelf.request)) && (has(self.when) ? has(oldSelf.when) && self.when == oldSelf.when : !has(oldSelf.when)) && (has(self.expiresAt) ? has(oldSelf.expiresAt) && self.expiresAt == oldSelf.expiresAt : !has(oldSelf.expiresAt)) && (has(self.maxUses) ? has(oldSelf.maxUses) && self.maxUses == oldSelf.maxUses : !has(oldSelf.maxUses))"
            - message: "a grant can't change once it is decided"
              rule: "!has(oldSelf.decidedBy) || self == oldSelf"
            description: "What is asked for."
          status:
            properties:
              conditions:
                description: "Ready."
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
              observedGeneration:
                description: "The generation that this status describes."
                type: "integer"
              phase:
                description: "Pending, Approved, Spent, Denied, Expired or Withdrawn; for a standing grant Active, Spent, Expired or Invalid."
                type: "string"
              uses:
                description: "How many operations it has let through."
                type: "integer"
            type: "object"
            description: "What the operator has seen. Only the operator writes it."
        type: "object"
        x-kubernetes-validations:
        - message: "metadata.name may have at most 63 characters"
          rule: "self.metadata.name.size() <= 63"
        required:
        - "spec"
    served: true
    storage: true
    subresources:
      status: {}
