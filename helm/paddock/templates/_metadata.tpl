{{- define "paddock.selector" -}}
app.kubernetes.io/name: paddock
app.kubernetes.io/component: operator
{{- end }}

{{/* The metadata of an object in the release's namespace. Takes (list $ NAME). */}}
{{- define "paddock.metadata" -}}
{{ include "paddock.clusterMetadata" . }}
namespace: {{ (first .).Release.Namespace | quote }}
{{- end }}

{{- define "paddock.clusterMetadata" -}}
name: {{ last . }}
labels:
  app.kubernetes.io/name: paddock
  app.kubernetes.io/instance: {{ (first .).Release.Name | quote }}
  app.kubernetes.io/version: {{ (first .).Chart.AppVersion | quote }}
{{- end }}
