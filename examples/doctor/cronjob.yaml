# Runs "paddock doctor" for Org acme every night. A gap fails the Job, and its log has the table.
# It has a namespace of its own, since pods in an Org's namespace can't reach the API server.
apiVersion: v1
kind: Namespace
metadata:
  name: paddock-doctor
  labels:
    pod-security.kubernetes.io/enforce: restricted
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: doctor, namespace: paddock-doctor}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: doctor-runs, namespace: org-acme}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: paddock-agent}
subjects: [{kind: ServiceAccount, name: doctor, namespace: paddock-doctor}]
---
# With these rights no check is skipped. No pod has this name: admission must refuse before it is looked for.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: doctor-admission, namespace: org-acme}
rules:
  - {apiGroups: [""], resources: [pods/exec, pods/portforward], resourceNames: [paddock-doctor-probe], verbs: [create]}
  - {apiGroups: [""], resources: [namespaces], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: doctor-admission, namespace: org-acme}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: doctor-admission}
subjects: [{kind: ServiceAccount, name: doctor, namespace: paddock-doctor}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: doctor-org-acme}
rules:
  - {apiGroups: [paddock.dev], resources: [orgs], resourceNames: [acme], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: doctor-org-acme}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: doctor-org-acme}
subjects: [{kind: ServiceAccount, name: doctor, namespace: paddock-doctor}]
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: doctor, namespace: paddock-doctor}
spec:
  schedule: "17 3 * * *"
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 0
      activeDeadlineSeconds: 600
      template:
        spec:
          serviceAccountName: doctor
          restartPolicy: Never
          securityContext:
            runAsNonRoot: true
            seccompProfile: {type: RuntimeDefault}
          containers:
            - name: doctor
              image: CLI_IMAGE # PREFIX/cli:VERSION, from "paddock push"
              args: [doctor, --org, acme]
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities: {drop: [ALL]}
              resources:
                requests: {cpu: 100m, memory: 128Mi}
                limits: {memory: 256Mi}
