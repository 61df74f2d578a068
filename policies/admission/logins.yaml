# A Login describes its creator exactly: with a group or a scope left out, an authorizer might allow more.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: paddock-logins
  labels: {app.kubernetes.io/name: paddock}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - {apiGroups: [paddock.dev], apiVersions: ["*"], resources: [logins], operations: [CREATE, UPDATE]}
  validations:
    - expression: >-
        object.spec.username == request.userInfo.username &&
        object.spec.?uid.orValue('') == request.userInfo.?uid.orValue('') &&
        object.spec.?groups.orValue([]) == request.userInfo.?groups.orValue([]) &&
        object.spec.?extra.orValue({}) == request.userInfo.?extra.orValue({})
      reason: Forbidden
      message: a Login must describe you exactly, as "kubectl auth whoami" does
    # Anyone may create one, so it must stay small and easy to delete.
    - expression: >-
        !has(object.metadata.finalizers) && !has(object.metadata.annotations) && !has(object.metadata.labels) &&
        !has(object.metadata.ownerReferences)
      message: a Login's metadata is its name alone
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: paddock-logins
  labels: {app.kubernetes.io/name: paddock}
spec: {policyName: paddock-logins, validationActions: [Deny]}
