# Generated from the Java types by CrdDriftTest. Do not edit.
apiVersion: "apiextensions.k8s.io/v1"
kind: "CustomResourceDefinition"
metadata:
  name: "sandboxruns.paddock.dev"
  annotations:
    helm.sh/resource-policy: "keep"
spec:
  group: "paddock.dev"
  names:
    kind: "SandboxRun"
    categories:
    - "paddock"
    plural: "sandboxruns"
    singular: "sandboxrun"
  scope: "Namespaced"
  versions:
  - additionalPrinterColumns:
    - jsonPath: ".spec.runnerManifest"
      name: "Manifest"
      priority: 0
      type: "string"
    - jsonPath: ".status.phase"
      name: "Phase"
      priority: 0
      type: "string"
    - jsonPath: ".status.reason"
      name: "Reason"
      priority: 0
      type: "string"
    - jsonPath: ".status.operationCount"
      name: "Ops"
      priority: 0
      type: "integer"
    - jsonPath: ".status.artifactCount"
      name: "Artifacts"
      priority: 0
      type: "integer"
    - jsonPath: ".status.runner.pod"
      name: "Pod"
      priority: 1
      type: "string"
    - jsonPath: ".status.message"
      name: "Message"
      priority: 1
      type: "string"
    - jsonPath: ".metadata.creationTimestamp"
      name: "Age"
      priority: 0
      type: "date"
    name: "v1alpha1"
    schema:
      openAPIV3Schema:
        description: "Operations to perform, in order, in one single-use runner pod."
        properties:
          spec:
            properties:
              cancel:
                description: "True ends the run now. Outputs so far are kept."
                type: "boolean"
              close:
                description: "True ends an interactive run once the operations that have arrived are done."
                type: "boolean"
              idempotencyKey:
                description: "A later run of this Org with the same key does not run, and shows the first one's result."
                maxLength: 253
                minLength: 1
                type: "string"
              idleTimeoutMs:
                description: "An interactive run closes after this long without an operation. The default is 300000."
                maximum: 86400000
                minimum: 1
                type: "integer"
              inputs:
                description: "Read-only files to put in the workspace first."
                items:
                  properties:
                    artifactRef:
                      description: "The hash of one of the Org's artifacts."
                      pattern: "^sha256:[0-9a-f]{64}$"
                      type: "string"
                    configMapKeyRef:
                      description: "A ConfigMap's data or binaryData."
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
                    path:
                      description: "Where it lies in the workspace: anywhere but in outputs, tmp and logs."
                      maxLength: 4000
                      minLength: 1
                      type: "string"
                    text:
                      description: "The content itself."
                      type: "string"
                  required:
                  - "path"
                  type: "object"
                  x-kubernetes-validations:
                  - message: "an input has exactly one of text, configMapKeyRef and artifactRef"
                    rule: "(has(self.text) ? 1 : 0) + (has(self.configMapKeyRef) ? 1 : 0) + (has(self.artifactRef) ? 1 : 0) == 1"
                maxItems: 100
                type: "array"
              interactive:
                description: "True keeps the run open for operations over the API."
                type: "boolean"
              operations:
                description: "Performed in order. The first that is not ok ends the run, unless it has continueOnError."
                items:
                  properties:
                    args:
                      description: "The operation's arguments."
                      x-kubernetes-preserve-unknown-fields: true
                      type: "object"
                    continueOnError:
                      description: "True lets the run go on if this operation is not ok."
                      type: "boolean"
                    correlationId:
                      description: "Recorded with the operation. It grants nothing."
                      pattern: "^[A-Za-z0-9][A-Za-z0-9._:-]{0,127}$"
                      type: "string"
                    id:
                      description: "A name that is unique in the run. The default is op-<position>."
                      pattern: "^[A-Za-z0-9][A-Za-z0-9._:-]{0,127}$"
                      type: "string"
                    op:
                      description: "The operation's name, such as exec_argv."
                      maxLength: 128
                      type: "string"
                    policyDecisionRef:
                      description: "Recorded with the operation. It grants nothing."
                      pattern: "^[A-Za-z0-9][A-Za-z0-9._:-]{0,127}$"
                      type: "string"
                  required:
                  - "op"
                  type: "object"
                maxItems: 100
                type: "array"
              requestedBy:
                description: "Who asked for the run. It must be the caller, and only that identity may send it operations."
                maxLength: 512
                minLength: 1
                type: "string"
              runnerManifest:
                description: "The RunnerManifest, in the same namespace, to run under."
                maxLength: 63
                pattern: "^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$"
                type: "string"
              sandboxModes:
                description: "At most one mode for files and one for the network. The default of each is the strictest that the manifest lists."
                items:
                  enum:
                  - "artifact-write"
                  - "danger-full-access"
                  - "network-off"
                  - "network-proxy-only"
                  - "read-only"
                  - "workspace-write"
                  type: "string"
                maxItems: 6
                type: "array"
                x-kubernetes-validations:
                - message: "name at most one mode for files and one for the network"
                  rule: "self.all(a, self.all(b, a == b || a.startsWith('network-') != b.startsWith('network-')))"
              startTimeoutMs:
                description: "How long a pod may take to start before the run fails. The default is 300000."
                maximum: 86400000
                minimum: 1
                type: "integer"
              ttlSecondsAfterFinished:
                description: "Deletes the resource this long after the run ends. The ledger and artifacts stay."
                maximum: 315360000
                minimum: 0
                type: "integer"
            required:
            - "runnerManifest"
            type: "object"
            x-kubernetes-validations:
            - message: "spec is immutable, but for cancel, close and ttlSecondsAfterFinished; create a new run"
              rule: "(has(self.runnerManifest) ? has(oldSelf.runnerManifest) && self.runnerManifest == oldSelf.runnerManifest : !has(oldSelf.runnerManifest)) && (has(self.sandboxModes) ? has(oldSelf.sandboxModes) && self.sandboxModes == oldSelf.sandboxModes : !has(oldSelf.sandboxModes)) && (has(self.inputs) ? has(oldSelf.inputs) && self.inputs == oldSelf.inputs : !has(oldSelf.inputs)) && (has(self.operations) ? has(oldSelf.operations) && self.operations == oldSelf.operations : !has(oldSelf.operations)) && (has(self.interactive) ? has(oldSelf.interactive) && self.interactive == oldSelf.interactive : !has(oldSelf.interactive)) && (has(self.idleTimeoutMs) ? has(oldSelf.idleTimeoutMs) && self.idleTimeoutMs == oldSelf.idleTimeoutMs : !has(oldSelf.idleTimeoutMs)) && (has(self.startTimeoutMs) ? has(oldSelf.startTimeoutMs) && self.startTimeoutMs == oldSelf.startTimeoutMs : !has(oldSelf.startTimeoutMs)) && (has(self.idempotencyKey) ? has(oldSelf.idempotencyKey) && self.idempotencyKey == oldSelf.idempotencyKey : !has(oldSelf.idempotencyKey)) && (has(self.requestedBy) ? has(oldSelf.requestedBy) && self.requestedBy == oldSelf.requestedBy : !has(oldSelf.requestedBy))"
            - message: "spec.operations must list an operation, unless the run is interactive"
              rule: "self.?interactive.orValue(false) || (has(self.operations) && size(self.operations) > 0)"
            description: "What is asked for."
          status:
            properties:
              artifactCount:
                description: "How many artifacts the run has left."
                type: "integer"
              artifacts:
                description: "The artifacts, or as many as fit. The API lists them all."
                items:
                  properties:
                    hash:
                      description: "The hash by which it is fetched."
                      type: "string"
                    path:
                      description: "Its path in the workspace, or the name of the stream."
                      type: "string"
                    size:
                      description: "Its size in bytes."
                      type: "integer"
                  type: "object"
                type: "array"
              conditions:
                description: "Ready, Complete, Failed, and Reconciling or Stalled."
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
              finishedAt:
                description: "When the run ended."
                type: "string"
              message:
                description: "What happened, and what to do."
                type: "string"
              observedGeneration:
                description: "The generation that this status describes."
                type: "integer"
              operationCount:
                description: "How many operations have a result."
                type: "integer"
              operations:
                description: "The results, or the last 100 of them. The ledger has them whole."
                items:
                  properties:
                    body:
                      description: "A redacted excerpt of the upstream's answer."
                      type: "string"
                    content:
                      description: "A redacted excerpt of what was read, or the paths that were listed."
                      type: "string"
                    durationMs:
                      description: "How long it took."
                      type: "integer"
                    exitCode:
                      description: "The child's exit code."
                      type: "integer"
                    hash:
                      description: "The hash of the bytes read or written."
                      type: "string"
                    httpStatus:
                      description: "The upstream's HTTP status."
                      type: "integer"
                    id:
                      description: "The operation's id."
                      type: "string"
                    message:
                      description: "What happened, and what to do."
                      type: "string"
                    op:
                      description: "The operation's name."
                      type: "string"
                    reason:
                      description: "Why it is not ok."
                      type: "string"
                    rule:
                      description: "The policy rule that denied it."
                      type: "string"
                    size:
                      description: "The number of bytes read or written."
                      type: "integer"
                    status:
                      description: "ok, failed or denied."
                      type: "string"
                    stderr:
                      description: "A redacted excerpt of standard error."
                      type: "string"
                    stdout:
                      description: "A redacted excerpt of standard output."
                      type: "string"
                  type: "object"
                type: "array"
              phase:
                description: "Pending, Running, AwaitingApproval, Succeeded, Failed, Rejected or Cancelled."
                type: "string"
              reason:
                description: "Why the run waits, or did not succeed."
                type: "string"
              runId:
                description: "The run's id in the ledger."
                type: "string"
              runner:
                description: "What ran it."
                properties:
                  manifestHash:
                    description: "The hash of the manifest."
                    type: "string"
                  pod:
                    description: "The pod's name."
                    type: "string"
                  policyHash:
                    description: "The hash of the policy that the manifest is signed for."
                    type: "string"
                  runnerHash:
                    description: "The image's digest."
                    type: "string"
                type: "object"
              sandboxModes:
                description: "The modes that the run is under."
                items:
                  type: "string"
                type: "array"
              startedAt:
                description: "When the run got its pod."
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
