{{- define "paddock.monitoringMetadata" -}}
namespace: {{ (first .).Release.Namespace | quote }}
{{ include "paddock.clusterMetadata" (list (first .) (index . 1)) }}
  {{- range $name, $value := last . }}
  {{ quote $name }}: {{ quote $value }}
  {{- end }}
{{- end -}}

{{- $monitoring := .Values.monitoring -}}
# It leads to every replica, active or not.
apiVersion: v1
kind: Service
metadata:
  {{- include "paddock.metadata" (list $ "paddock-metrics") | nindent 2 }}
spec:
  clusterIP: None
  selector:
    {{- include "paddock.selector" . | nindent 4 }}
  ports:
    - {name: metrics, port: 9000, targetPort: management}
{{- if $monitoring.serviceMonitor }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "paddock.monitoringMetadata" (list $ "paddock" $monitoring.labels) | nindent 2 }}
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: paddock}
  endpoints:
    - {port: metrics, path: /metrics}
{{- end }}
{{- if $monitoring.alerts }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "paddock.monitoringMetadata" (list $ "paddock" $monitoring.labels) | nindent 2 }}
spec:
  {{- .Files.Get "files/monitoring/alerts.yaml" | nindent 2 }}
{{- end }}
{{- if $monitoring.dashboard }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "paddock.monitoringMetadata" (list $ "paddock-dashboard" (dict "grafana_dashboard" "1")) | nindent 2 }}
data:
  paddock.json: {{ .Files.Get "files/monitoring/dashboard.json" | quote }}
{{- end }}
