apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: agents, namespace: org-billing}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: paddock-agent}
subjects: [{kind: ServiceAccount, name: nightly, namespace: billing-jobs}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: approvers, namespace: org-billing}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: paddock-approver}
subjects: [{apiGroup: rbac.authorization.k8s.io, kind: Group, name: finance}]
