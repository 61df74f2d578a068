# No way into a pod of an Org's namespace, even for an administrator.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: paddock-runner-access
  labels: {app.kubernetes.io/name: paddock}
spec:
  failurePolicy: Fail
  matchConstraints:
    namespaceSelector:
      matchExpressions: [{key: paddock.dev/org, operator: Exists}]
    resourceRules:
      - apiGroups: [""]
        apiVersions: [v1]
        resources: [pods/exec, pods/attach, pods/portforward, pods/proxy, services/proxy]
        operations: [CONNECT]
      - {apiGroups: [""], apiVersions: [v1], resources: [pods, pods/ephemeralcontainers], operations: [UPDATE]}
      # An exec can't be tried dry, so the operator's proof is a pod of this name.
      - {apiGroups: [""], apiVersions: [v1], resources: [pods], resourceNames: [paddock-admission-probe], operations: [CREATE]}
  variables:
    - name: editing
      expression: request.operation == 'UPDATE' && request.?subResource.orValue('') == ''
    - name: editingRunner
      expression: variables.editing && oldObject.spec.?serviceAccountName.orValue('') == 'paddock-runner'
  validations:
    - expression: variables.editing
      reason: Forbidden
      message: >-
        exec, attach, port-forward, proxy and ephemeral containers are not allowed in an Org's namespace;
        read the run's status, events and artifacts
    # A new image would start in the same pod, with the run's workspace.
    - expression: >-
        !variables.editingRunner || object.spec.containers.map(c, c.image) == oldObject.spec.containers.map(c, c.image)
      reason: Forbidden
      message: a runner's image can't be replaced; sign a manifest that names the new one
    # Its labels put it under its NetworkPolicy, and say which run has it.
    - expression: >-
        !variables.editingRunner || request.userInfo.username == 'system:serviceaccount:paddock-system:paddock' ||
        oldObject.metadata.?labels.orValue({}).all(key,
        object.metadata.?labels[?key] == optional.of(oldObject.metadata.labels[key]))
      reason: Forbidden
      message: a runner's labels can't be changed or removed
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: paddock-runner-access
  labels: {app.kubernetes.io/name: paddock}
spec: {policyName: paddock-runner-access, validationActions: [Deny]}
