{{- if .Values.postgres.url }}
# The admission policy paddock-operator-scope keeps the patch to the labels of the operator's own pods.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  {{- include "paddock.metadata" (list $ "paddock-election") | nindent 2 }}
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [paddock]
    verbs: [get, update, patch]
  - apiGroups: [""]
    resources: [pods]
    verbs: [get, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  {{- include "paddock.metadata" (list $ "paddock-election") | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: paddock-election}
subjects:
  - {kind: ServiceAccount, name: paddock, namespace: {{ quote .Release.Namespace }}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "paddock.metadata" (list $ "paddock") | nindent 2 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "paddock.selector" . | nindent 6 }}
{{- end }}
