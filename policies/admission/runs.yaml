# A run uses only what its creator may use, and names no one else as its requester.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: paddock-runs
  labels: {app.kubernetes.io/name: paddock}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - {apiGroups: [paddock.dev], apiVersions: ["*"], resources: [sandboxruns], operations: [CREATE, UPDATE]}
  matchConditions:
    - name: new-or-rewritten
      expression: oldObject == null || object.spec.?operations != oldObject.spec.?operations
    # The operator has asked these questions about the API's caller. Its proof is a run of this name.
    - name: not-made-through-the-api
      expression: >-
        request.userInfo.username != 'system:serviceaccount:paddock-system:paddock' ||
        object.metadata.name == 'paddock-admission-probe'
  variables:
    - name: org
      expression: >-
        authorizer.group('paddock.dev').resource('orgs')
        .name(namespaceObject.metadata.?labels[?'paddock.dev/org'].orValue(''))
    - name: mayEditOrg
      expression: variables.org.check('update').allowed() || variables.org.check('patch').allowed()
    - name: configMaps
      expression: authorizer.group('').resource('configmaps').namespace(request.namespace)
    - name: named
      expression: object.spec.?inputs.orValue([]).filter(i, has(i.configMapKeyRef)).map(i, i.configMapKeyRef.name)
    # An expression's cost limit allows two authorizer checks, so a loop won't do. Each step strikes out one ConfigMap.
    - name: left0
      expression: >-
        variables.named == [] || variables.configMaps.check('get').allowed() ? [] : variables.named
    - name: left1
      expression: >-
        variables.left0 != [] && variables.configMaps.name(variables.left0[0]).check('get').allowed()
        ? variables.left0.filter(name, name != variables.left0[0]) : variables.left0
    - name: left2
      expression: >-
        variables.left1 != [] && variables.configMaps.name(variables.left1[0]).check('get').allowed()
        ? variables.left1.filter(name, name != variables.left1[0]) : variables.left1
    - name: left3
      expression: >-
        variables.left2 != [] && variables.configMaps.name(variables.left2[0]).check('get').allowed()
        ? variables.left2.filter(name, name != variables.left2[0]) : variables.left2
    - name: left4
      expression: >-
        variables.left3 != [] && variables.configMaps.name(variables.left3[0]).check('get').allowed()
        ? variables.left3.filter(name, name != variables.left3[0]) : variables.left3
    - name: left5
      expression: >-
        variables.left4 != [] && variables.configMaps.name(variables.left4[0]).check('get').allowed()
        ? variables.left4.filter(name, name != variables.left4[0]) : variables.left4
    - name: left6
      expression: >-
        variables.left5 != [] && variables.configMaps.name(variables.left5[0]).check('get').allowed()
        ? variables.left5.filter(name, name != variables.left5[0]) : variables.left5
    - name: left7
      expression: >-
        variables.left6 != [] && variables.configMaps.name(variables.left6[0]).check('get').allowed()
        ? variables.left6.filter(name, name != variables.left6[0]) : variables.left6
    - name: left8
      expression: >-
        variables.left7 != [] && variables.configMaps.name(variables.left7[0]).check('get').allowed()
        ? variables.left7.filter(name, name != variables.left7[0]) : variables.left7
  validations:
    # The CRD says so too, but its comparison overlooks a renamed key among args, which have no schema.
    - expression: oldObject == null
      message: spec.operations is immutable; create a new run
    - expression: >-
        !has(object.spec.requestedBy) || object.spec.requestedBy == request.userInfo.username
      reason: Forbidden
      messageExpression: >-
        'spec.requestedBy must be your own user name, ' + request.userInfo.username
    - expression: >-
        authorizer.group('paddock.dev').resource('runnermanifests')
        .namespace(request.namespace).name(object.spec.runnerManifest).check('use').allowed()
      reason: Forbidden
      messageExpression: >-
        'this run needs the verb use on the RunnerManifest ' + object.spec.runnerManifest +
        ', which the ClusterRole paddock-agent gives'
    - expression: variables.left8 == []
      reason: Forbidden
      message: >-
        this run needs the verb get on each ConfigMap in spec.inputs; to name more than 8, on all in the namespace
    # Otherwise an approver could leave it out, and then approve their own run.
    - expression: >-
        has(object.spec.requestedBy) || !authorizer.group('paddock.dev').resource('capabilitygrants')
        .namespace(request.namespace).check('approve').allowed() || variables.mayEditOrg
      reason: Forbidden
      messageExpression: >-
        'you may approve grants, so you must set spec.requestedBy to ' + request.userInfo.username
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: paddock-runs
  labels: {app.kubernetes.io/name: paddock}
spec: {policyName: paddock-runs, validationActions: [Deny]}
