# What the generator can't find in the code. It is merged with what it does find.
openapi: 3.1.0
info:
  title: Paddock
  version: v1
  description: Sandboxed runs for AI agents. Rights are Kubernetes RBAC in the Org's namespace. Every error is a Problem.
security:
  - token: []
components:
  securitySchemes:
    token: {type: http, scheme: bearer, description: A Kubernetes token for the audience paddock.}
  schemas:
    Problem:
      description: An error, as RFC 9457 has it.
      type: object
      properties:
        type: {type: string}
        title: {type: string}
        status: {type: integer}
        detail: {type: string}
        reason: {type: string}
    Run:
      description: A SandboxRun.
      type: object
      properties:
        apiVersion: {type: string}
        kind: {type: string}
        metadata: {type: object}
        spec: {$ref: "#/components/schemas/RunSpec"}
        status: {type: object, description: "As \"kubectl explain sandboxrun.status\" describes it."}
    Result:
      description: What came of an operation. Each kind of operation adds fields of its own.
      type: object
      required: [id, op, status]
      properties:
        id: {type: string}
        op: {type: string}
        status: {enum: [ok, failed, denied]}
        reason: {type: string}
        message: {type: string}
        durationMs: {type: integer}
        artifacts: {type: array, items: {$ref: "#/components/schemas/Blob"}}
    Pending:
      description: An operation that has no result yet.
      type: object
      required: [id, status]
      properties:
        id: {type: string}
        status: {enum: [pending, awaiting_approval]}
        grant: {type: string, description: The CapabilityGrant that it waits for.}
        message: {type: string}
    Blob:
      type: object
      properties:
        hash: {type: string}
        size: {type: integer}
    Page:
      type: object
      required: [items]
      properties:
        items: {type: array, items: {type: object}}
        next: {type: [string, integer], description: Pass it as after. The last page has none.}
