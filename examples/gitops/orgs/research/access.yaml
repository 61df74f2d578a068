apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: agents, namespace: org-research}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: paddock-agent}
subjects: [{apiGroup: rbac.authorization.k8s.io, kind: Group, name: analysts}]
