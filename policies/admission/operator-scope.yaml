# Keeps the operator's own writes to Org namespaces, which RBAC can't say. Its proof is a RoleBinding in its own.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: paddock-operator-scope
  labels: {app.kubernetes.io/name: paddock}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], resources: [namespaces, pods, secrets], operations: [CREATE, UPDATE]}
      - {apiGroups: [rbac.authorization.k8s.io], apiVersions: ["*"], resources: [rolebindings], operations: [CREATE, UPDATE]}
      - {apiGroups: [paddock.dev], apiVersions: ["*"], resources: [orgs, runnermanifests], operations: [UPDATE]}
  matchConditions:
    - name: the-operator
      expression: request.userInfo.username == 'system:serviceaccount:paddock-system:paddock'
  variables:
    - {name: resource, expression: request.resource.resource}
    - {name: labels, expression: "object.metadata.?labels.orValue({})"}
    - {name: oldLabels, expression: "oldObject == null ? variables.labels : oldObject.metadata.?labels.orValue({})"}
    - name: inOrg
      expression: >-
        'paddock.dev/org' in namespaceObject.metadata.?labels.orValue({})
  validations:
    - expression: >-
        variables.resource != 'namespaces' || ('paddock.dev/org' in variables.oldLabels &&
        variables.labels[?'paddock.dev/org'] == variables.oldLabels[?'paddock.dev/org'])
      reason: Forbidden
      message: the operator may write only a namespace that has the label paddock.dev/org, and may not change that label
    - expression: >-
        variables.resource != 'namespaces' ||
        variables.labels[?'pod-security.kubernetes.io/enforce'].orValue('') == 'restricted'
      reason: Forbidden
      message: the operator must keep an Org's namespace at the restricted Pod Security level
    - expression: >-
        variables.resource != 'rolebindings' || (variables.inOrg &&
        dyn(object).roleRef.kind == 'ClusterRole' && dyn(object).roleRef.name == 'paddock-operator-org' &&
        dyn(object).?subjects.orValue([]).all(s, s.kind == 'ServiceAccount' &&
        'system:serviceaccount:' + s.?namespace.orValue('') + ':' + s.name == request.userInfo.username))
      reason: Forbidden
      message: the operator may bind only paddock-operator-org, to itself, in a namespace with the label paddock.dev/org
    - expression: >-
        variables.resource != 'pods' || dyn(object).spec.?serviceAccountName.orValue('') == 'paddock-runner' ||
        (oldObject != null && dyn(object).spec == dyn(oldObject).spec &&
        'system:serviceaccount:' + request.namespace + ':' + dyn(object).spec.?serviceAccountName.orValue('') ==
        request.userInfo.username)
      reason: Forbidden
      message: the operator's pods must use the ServiceAccount paddock-runner; its own it may only label
    - expression: >-
        variables.resource != 'secrets' || (dyn(object).type != 'kubernetes.io/service-account-token' &&
        (!variables.inOrg || variables.oldLabels[?'app.kubernetes.io/managed-by'].orValue('') == 'paddock'))
      reason: Forbidden
      message: the operator may write only its own Secrets, which have the label app.kubernetes.io/managed-by=paddock
    - expression: >-
        !(variables.resource in ['orgs', 'runnermanifests']) || dyn(object).spec == dyn(oldObject).spec
      reason: Forbidden
      message: the operator may not change the spec of an Org or a RunnerManifest
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: paddock-operator-scope
  labels: {app.kubernetes.io/name: paddock}
spec: {policyName: paddock-operator-scope, validationActions: [Deny]}
