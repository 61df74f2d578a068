# Only an approver decides a grant, in their own name, once. The operator's proof is a standing grant that it may not create.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: paddock-grants
  labels: {app.kubernetes.io/name: paddock}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - {apiGroups: [paddock.dev], apiVersions: ["*"], resources: [capabilitygrants], operations: [CREATE, UPDATE]}
  variables:
    - name: wasDecided
      expression: oldObject != null && has(oldObject.spec.decidedBy)
    - name: deciding
      expression: >-
        !variables.wasDecided && (has(object.spec.decision) || has(object.spec.decidedBy) || has(object.spec.when))
  validations:
    - expression: >-
        oldObject != null || !has(object.spec.request) ||
        (request.userInfo.username == 'system:serviceaccount:paddock-system:paddock' && !variables.deciding)
      reason: Forbidden
      message: only the operator creates a grant with spec.request, and it starts undecided; a standing grant has spec.when
    - expression: >-
        !variables.deciding || authorizer.group('paddock.dev').resource('capabilitygrants')
        .namespace(request.namespace).name(object.metadata.name).check('approve').allowed()
      reason: Forbidden
      message: deciding a grant needs the verb approve on capabilitygrants, which the ClusterRole paddock-approver gives
    - expression: >-
        !variables.deciding || object.spec.?decidedBy.orValue('') == request.userInfo.username
      reason: Forbidden
      messageExpression: >-
        'spec.decidedBy must be your own user name, ' + request.userInfo.username
    # The operator checks this too, against the Org itself. Refusing it here leaves the grant open for someone else.
    - expression: >-
        !variables.deciding || object.spec.?decision.orValue('') != 'Approved' ||
        object.spec.?request.?requestedBy.orValue('') != request.userInfo.username ||
        namespaceObject.metadata.?labels[?'paddock.dev/environment'].orValue('') == 'development'
      reason: Forbidden
      message: you requested this run, so someone else must approve its operations
    - expression: >-
        oldObject == null || object.spec == oldObject.spec || (variables.deciding &&
        oldObject.spec.all(field, field in object.spec && object.spec[field] == oldObject.spec[field]))
      message: a grant can't change, but for being decided once
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: paddock-grants
  labels: {app.kubernetes.io/name: paddock}
spec: {policyName: paddock-grants, validationActions: [Deny]}
