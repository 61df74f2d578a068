# A scheduled run: each Job starts one and ends with its exit code.
# The Jobs have a namespace of their own, since pods in an Org's namespace can't reach the API server.
apiVersion: v1
kind: Namespace
metadata:
  name: billing-jobs
  labels:
    pod-security.kubernetes.io/enforce: restricted
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: nightly, namespace: billing-jobs}
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: nightly, namespace: billing-jobs}
spec:
  schedule: "30 2 * * *"
  timeZone: Etc/UTC
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 0 # a second try would be a second run
      activeDeadlineSeconds: 900
      template:
        spec:
          serviceAccountName: nightly
          restartPolicy: Never
          securityContext:
            runAsNonRoot: true
            seccompProfile: {type: RuntimeDefault}
          containers:
            - name: run
              image: paddock-cli
              args:
                - run
                - --org=billing
                - --manifest=toolbox
                - --mode=workspace-write
                - --input=scripts/report.py=/scripts/report.py
                - --
                - python
                - scripts/report.py
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities: {drop: [ALL]}
              resources:
                requests: {cpu: 100m, memory: 128Mi}
                limits: {memory: 256Mi}
              volumeMounts:
                - {name: scripts, mountPath: /scripts}
          volumes:
            - {name: scripts, configMap: {name: nightly}}
