# The CLI's way to the API. Neither right gives access to anything: the API checks each request against RBAC.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  {{- include "paddock.clusterMetadata" (list $ "paddock-login") | nindent 2 }}
rules:
  - apiGroups: [paddock.dev]
    resources: [logins]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  {{- include "paddock.clusterMetadata" (list $ "paddock-login") | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: paddock-login}
subjects:
  - {apiGroup: rbac.authorization.k8s.io, kind: Group, name: "system:authenticated"}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  {{- include "paddock.metadata" (list $ "paddock-api-proxy") | nindent 2 }}
rules:
  - apiGroups: [""]
    resources: [services/proxy]
    resourceNames: ["https:paddock-api:https"]
    verbs: [get, create, update, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  {{- include "paddock.metadata" (list $ "paddock-api-proxy") | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: paddock-api-proxy}
subjects:
  - {apiGroup: rbac.authorization.k8s.io, kind: Group, name: "system:authenticated"}
