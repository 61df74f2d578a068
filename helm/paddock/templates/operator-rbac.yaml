apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "paddock.metadata" (list $ "paddock") | nindent 2 }}
---
# What the operator may do anywhere. The admission policy paddock-operator-scope narrows the writes further.
# Never use "*" here: on capabilitygrants it includes approve.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  {{- include "paddock.clusterMetadata" (list $ "paddock-operator") | nindent 2 }}
rules:
  - apiGroups: [paddock.dev]
    resources: [orgs, runnermanifests, sandboxruns, capabilitygrants]
    verbs: [get, list, watch, patch]
  - apiGroups: [paddock.dev]
    resources: [orgs/status, runnermanifests/status, sandboxruns/status, capabilitygrants/status]
    verbs: [patch]
  - apiGroups: [paddock.dev]
    resources: [sandboxruns, capabilitygrants]
    verbs: [create, delete]
  - apiGroups: [paddock.dev]
    resources: [logins]
    verbs: [get, list, delete, deletecollection]
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [get, list, watch, create, patch]
  - apiGroups: [""]
    resources: [pods]
    verbs: [list, watch]
  - apiGroups: [networking.k8s.io]
    resources: [networkpolicies]
    verbs: [list, watch]
  - apiGroups: [admissionregistration.k8s.io]
    resources: [validatingadmissionpolicies, validatingadmissionpolicybindings]
    verbs: [list, watch]
  - apiGroups: [""]
    resources: [events]
    verbs: [create]
  - apiGroups: [authentication.k8s.io]
    resources: [tokenreviews]
    verbs: [create]
  - apiGroups: [authorization.k8s.io]
    resources: [subjectaccessreviews]
    verbs: [create]
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [rolebindings]
    verbs: [create]
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [rolebindings]
    resourceNames: [paddock-operator-org]
    verbs: [get, patch]
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [clusterroles]
    resourceNames: [paddock-operator-org]
    verbs: [bind]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  {{- include "paddock.clusterMetadata" (list $ "paddock-operator") | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: paddock-operator}
subjects:
  - {kind: ServiceAccount, name: paddock, namespace: {{ quote .Release.Namespace }}}
---
# What it may do in an Org's namespace, where it binds this role to itself.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  {{- include "paddock.clusterMetadata" (list $ "paddock-operator-org") | nindent 2 }}
rules:
  - apiGroups: [""]
    resources: [pods]
    verbs: [create, get, patch, delete]
  # The writes are for OAuth tokens.
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get, create, update]
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [get]
  - apiGroups: [""]
    resources: [serviceaccounts, resourcequotas]
    verbs: [get, create, patch]
  - apiGroups: [networking.k8s.io]
    resources: [networkpolicies]
    verbs: [get, create, patch]
---
# What it may do in its own namespace. RBAC can't limit a create by name.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  {{- include "paddock.metadata" (list $ "paddock-operator") | nindent 2 }}
rules:
  - apiGroups: [""]
    resources: [secrets, configmaps]
    verbs: [create]
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [paddock-keys]
    verbs: [get, update, patch]
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [paddock-ca]
    verbs: [get, update, patch]
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [paddock-revoked]
    verbs: [get, list, watch]
  - apiGroups: [""]
    resources: [services]
    resourceNames: [paddock-gateway]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  {{- include "paddock.metadata" (list $ "paddock-operator") | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: paddock-operator}
subjects:
  - {kind: ServiceAccount, name: paddock, namespace: {{ quote .Release.Namespace }}}
