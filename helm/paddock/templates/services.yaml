apiVersion: v1
kind: Service
metadata:
  {{- include "paddock.metadata" (list $ "paddock-gateway") | nindent 2 }}
spec:
  selector:
    {{- include "paddock.active" . | nindent 4 }}
  ports:
    - {name: runner, port: 7443, targetPort: runner}
    # Only a runner's own NetworkPolicy keeps it from this port, which is how it proves that the policy is enforced.
    - {name: canary, port: 7444, targetPort: canary}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "paddock.metadata" (list $ "paddock-api") | nindent 2 }}
spec:
  type: {{ .Values.api.service.type }}
  selector:
    {{- include "paddock.active" . | nindent 4 }}
  ports:
    - name: https
      port: 443
      targetPort: api
      appProtocol: https
      {{- if and .Values.api.service.nodePort (ne .Values.api.service.type "ClusterIP") }}
      nodePort: {{ .Values.api.service.nodePort }}
      {{- end }}
