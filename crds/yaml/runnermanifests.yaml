# Generated from the Java types by CrdDriftTest. Do not edit.
apiVersion: "apiextensions.k8s.io/v1"
kind: "CustomResourceDefinition"
metadata:
  name: "runnermanifests.paddock.dev"
  annotations:
    helm.sh/resource-policy: "keep"
spec:
  group: "paddock.dev"
  names:
    kind: "RunnerManifest"
    categories:
    - "paddock"
    plural: "runnermanifests"
    singular: "runnermanifest"
  scope: "Namespaced"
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
    - jsonPath: ".status.signedBy"
      name: "Signed-By"
      priority: 0
      type: "string"
    - jsonPath: ".spec.manifest.expiresAt"
      name: "Expires"
      priority: 0
      type: "string"
    - jsonPath: ".status.pool.ready"
      name: "Warm"
      priority: 0
      type: "integer"
    - jsonPath: ".status.manifestHash"
      name: "Hash"
      priority: 1
      type: "string"
    - jsonPath: ".metadata.creationTimestamp"
      name: "Age"
      priority: 0
      type: "date"
    name: "v1alpha1"
    schema:
      openAPIV3Schema:
        description: "A signed, expiring statement of what one kind of agent may do, and in which image."
        properties:
          spec:
            properties:
              manifest:
                description: "The signed part."
                properties:
                  allowedDomains:
                    description: "The hosts that runs may reach through the gateway."
                    items:
                      type: "string"
                    maxItems: 256
                    type: "array"
                  allowedExecutables:
                    description: "The image's executables that exec_argv may start."
                    items:
                      type: "string"
                      pattern: "^[A-Za-z0-9][A-Za-z0-9._+-]{0,127}$"
                    maxItems: 256
                    type: "array"
                  allowedOps:
                    description: "The operations that runs may ask for."
                    items:
                      enum:
                      - "artifact_list"
                      - "artifact_read"
                      - "artifact_write"
                      - "browser_step"
                      - "exec_argv"
                      - "http_request"
                      type: "string"
                    maxItems: 16
                    type: "array"
                  allowedTools:
                    description: "The tools of the Org's policy that runs may call."
                    items:
                      type: "string"
                      pattern: "^[A-Za-z0-9][A-Za-z0-9._+-]{0,127}$"
                    maxItems: 256
                    type: "array"
                  createdAt:
                    description: "When it becomes valid, in RFC 3339 form."
                    maxLength: 40
                    pattern: "^[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}([.][0-9]{1,9})?(Z|[+-][0-9]{2}:[0-9]{2})$"
                    type: "string"
                  environment:
                    description: "The Org's environment."
                    enum:
                    - "development"
                    - "production"
                    - "staging"
                    type: "string"
                  eventSchemaVersion:
                    description: "The version of the ledger's events: v1."
                    pattern: "^v1$"
                    type: "string"
                  expiresAt:
                    description: "When it stops starting runs, in RFC 3339 form."
                    maxLength: 40
                    pattern: "^[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}([.][0-9]{1,9})?(Z|[+-][0-9]{2}:[0-9]{2})$"
                    type: "string"
                  graceMs:
                    description: "How long runs in flight may go on after expiresAt. The default is maxRuntimeMs."
                    maximum: 31622400000
                    minimum: 0
                    type: "integer"
                  image:
                    description: "The runner image, by digest. The digest is the runner hash."
                    maxLength: 512
                    type: "string"
                    x-kubernetes-validations:
                    - message: "name the image by its digest, as REPOSITORY@sha256:...; a tag alone is refused"
                      rule: "self.matches('^[^@ ]+@sha256:[0-9a-f]{64}$')"
                  maxOutputBytes:
                    description: "How much one operation may print or read."
                    maximum: 1099511627776
                    minimum: 1
                    type: "integer"
                  maxRuntimeMs:
                    description: "How long a run may last, not counting waits for approval."
                    maximum: 31622400000
                    minimum: 1
                    type: "integer"
                  name:
                    description: "The RunnerManifest's own name."
                    maxLength: 63
                    minLength: 1
                    type: "string"
                  networkPolicy:
                    description: "The most network that an operation may ask for: off, proxy-only, allowlist or full."
                    x-kubernetes-preserve-unknown-fields: true
                    enum:
                    - "off"
                    - "proxy-only"
                    - "allowlist"
                    - "full"
                    - false
                  org:
                    description: "The Org that it is signed for."
                    pattern: "^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$"
                    type: "string"
                  policyHash:
                    description: "The Org's status.policyHash."
                    pattern: "^sha256:[0-9a-f]{64}$"
                    type: "string"
                  promptBundleHash:
                    description: "The hash of the agent's prompts. It is recorded, and grants nothing."
                    pattern: "^sha256:[0-9a-f]{64}$"
                    type: "string"
                  runnerVersion:
                    description: "A version of your choice. Quote it if it looks like a number."
                    maxLength: 128
                    minLength: 1
                    type: "string"
                  sandboxModes:
                    description: "The modes that runs may name."
                    items:
                      enum:
                      - "artifact-write"
                      - "danger-full-access"
                      - "network-off"
                      - "network-proxy-only"
                      - "read-only"
                      - "workspace-write"
                      type: "string"
                    maxItems: 16
                    type: "array"
                required:
                - "createdAt"
                - "environment"
                - "eventSchemaVersion"
                - "expiresAt"
                - "image"
                - "maxOutputBytes"
                - "maxRuntimeMs"
                - "name"
                - "networkPolicy"
                - "org"
                - "policyHash"
                - "runnerVersion"
                type: "object"
                x-kubernetes-validations:
                - message: "expiresAt must be after createdAt"
                  rule: "timestamp(self.expiresAt) > timestamp(self.createdAt)"
              pool:
                description: "Pods that are started before any run needs them. Not signed."
                properties:
                  size:
                    description: "How many warm pods to keep, up to the Org's maxConcurrentRuns."
                    maximum: 10000
                    minimum: 0
                    type: "integer"
                required:
                - "size"
                type: "object"
              resources:
                description: "What each run may use, up to the Org's limits. Not signed."
                properties:
                  cpu:
                    anyOf:
                    - type: "integer"
                    - type: "string"
                    description: "CPU."
                    x-kubernetes-int-or-string: true
                    pattern: "^[0-9]{1,12}([.][0-9]{1,3})?(m|k|M|G|T|Ki|Mi|Gi|Ti)?$"
                  memory:
                    anyOf:
                    - type: "integer"
                    - type: "string"
                    description: "Memory."
                    x-kubernetes-int-or-string: true
                    pattern: "^[0-9]{1,12}([.][0-9]{1,3})?(m|k|M|G|T|Ki|Mi|Gi|Ti)?$"
                  processes:
                    description: "Processes and threads."
                    maximum: 1000000
                    minimum: 2
                    type: "integer"
                  workspace:
                    anyOf:
                    - type: "integer"
                    - type: "string"
                    description: "Disk."
                    x-kubernetes-int-or-string: true
                    pattern: "^[0-9]{1,12}([.][0-9]{1,3})?(m|k|M|G|T|Ki|Mi|Gi|Ti)?$"
                type: "object"
              signature:
                description: "A Sigstore bundle or a base64 signature over the RFC 8785 form of manifest, as cosign wrote it."
                maxLength: 262144
                type: "string"
            required:
            - "manifest"
            - "signature"
            type: "object"
            description: "What is asked for."
          status:
            properties:
              conditions:
                description: "Ready, Expiring and PoolReady."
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
              manifestHash:
                description: "The SHA-256 of the RFC 8785 form of spec.manifest."
                type: "string"
              observedGeneration:
                description: "The generation that this status describes."
                type: "integer"
              pool:
                description: "The warm pods."
                properties:
                  ready:
                    description: "How many have registered and wait for a run."
                    type: "integer"
                  size:
                    description: "How many are wanted."
                    type: "integer"
                  starting:
                    description: "How many have not registered yet."
                    type: "integer"
                type: "object"
              runnerIdentity:
                description: "The environment, policy, manifest and image in one name."
                type: "string"
              signedBy:
                description: "The Org's signer whose signature verified."
                type: "string"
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
