{{- with .Values.api.ingress }}
{{- if .host }}
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  {{- include "paddock.metadata" (list $ "paddock-api") | nindent 2 }}
  annotations: {{ toJson .annotations }}
spec:
  {{- with .className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  tls:
    - hosts: [{{ quote .host }}]
      {{- with .secretName }}
      secretName: {{ quote . }}
      {{- end }}
  rules:
    - host: {{ quote .host }}
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service: {name: paddock-api, port: {name: https}}
{{- end }}
{{- end }}
{{- with .Values.api.route }}
{{- if .host }}
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  {{- include "paddock.metadata" (list $ "paddock-api") | nindent 2 }}
spec:
  {{- if not .parentRefs }}
  {{- fail "set api.route.parentRefs to the Gateway that is to carry the route" }}
  {{- end }}
  parentRefs: {{ toJson .parentRefs }}
  hostnames: [{{ quote .host }}]
  rules:
    - backendRefs: [{name: paddock-api, port: 443}]
      # A request lasts as long as its operation.
      timeouts: {request: 0s}
---
apiVersion: gateway.networking.k8s.io/v1
kind: BackendTLSPolicy
metadata:
  {{- include "paddock.metadata" (list $ "paddock-api") | nindent 2 }}
spec:
  targetRefs: [{group: "", kind: Service, name: paddock-api}]
  validation:
    hostname: {{ quote .host }}
    {{- if .caConfigMap }}
    caCertificateRefs: [{group: "", kind: ConfigMap, name: {{ quote .caConfigMap }}}]
    {{- else if $.Values.api.tls.secretName }}
    wellKnownCACertificates: System
    {{- else }}
    caCertificateRefs: [{group: "", kind: ConfigMap, name: paddock-ca}]
    {{- end }}
{{- end }}
{{- end }}
