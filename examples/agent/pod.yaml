# Runs agent.py in a pod that proves who it is with a projected token. First:
#   kubectl -n org-acme create configmap agent --from-file=agent.py --from-file="$PADDOCK_CA"
apiVersion: v1
kind: ServiceAccount
metadata: {name: agent, namespace: org-acme}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: agent, namespace: org-acme}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: paddock-agent}
subjects: [{kind: ServiceAccount, name: agent, namespace: org-acme}]
---
apiVersion: v1
kind: Pod
metadata: {name: agent, namespace: org-acme}
spec:
  serviceAccountName: agent
  automountServiceAccountToken: false
  restartPolicy: Never
  securityContext: {runAsNonRoot: true, runAsUser: 65532, seccompProfile: {type: RuntimeDefault}}
  containers:
    - name: agent
      image: python:3-slim
      command: [python, /agent/agent.py]
      env:
        - {name: PADDOCK_URL, value: "https://paddock-api.paddock-system.svc"}
        - {name: PADDOCK_ORG, value: acme}
        - {name: PADDOCK_CA, value: /agent/ca.crt}
        - {name: PADDOCK_TOKEN_FILE, value: /agent/token}
      securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
      volumeMounts: [{name: agent, mountPath: /agent, readOnly: true}]
  volumes:
    - name: agent
      projected:
        sources:
          - serviceAccountToken: {audience: paddock, path: token}
          - configMap: {name: agent}
