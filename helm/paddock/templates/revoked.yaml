apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "paddock.metadata" (list $ "paddock-revoked") | nindent 2 }}
data:
  manifestHashes: {{ join "\n" .Values.revoked.manifestHashes | quote }}
  runnerHashes: {{ join "\n" .Values.revoked.runnerHashes | quote }}
