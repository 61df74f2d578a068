{{- if not .Values.postgres.url }}
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  {{- include "paddock.metadata" (list $ "paddock-data") | nindent 2 }}
  annotations:
    helm.sh/resource-policy: keep
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: {{ quote .Values.persistence.size }}}
  {{- if hasKey .Values.persistence "storageClassName" }}
  storageClassName: {{ quote .Values.persistence.storageClassName }}
  {{- end }}
  {{- with .Values.persistence.volumeName }}
  volumeName: {{ quote . }}
  {{- end }}
{{- end }}
