{{/* The operator's variables for PostgreSQL and S3, which go together. Nothing for the embedded store. */}}
{{- define "paddock.storeEnv" -}}
{{- $postgres := .Values.postgres }}
{{- $s3 := .Values.s3 }}
{{- if or $postgres.url $postgres.secretName $s3.endpoint $s3.bucket $s3.secretName }}
{{- $why := "PostgreSQL and S3 go together: set %s" }}
{{- $login := required (printf $why "postgres.secretName") $postgres.secretName | quote }}
{{- $keys := required (printf $why "s3.secretName") $s3.secretName | quote -}}
- {name: PADDOCK_STORE_POD, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
- {name: PADDOCK_STORE_POSTGRES_URL, value: {{ required (printf $why "postgres.url") $postgres.url | quote }}}
- {name: PADDOCK_STORE_POSTGRES_USERNAME, valueFrom: {secretKeyRef: {name: {{ $login }}, key: username}}}
- {name: PADDOCK_STORE_POSTGRES_PASSWORD, valueFrom: {secretKeyRef: {name: {{ $login }}, key: password}}}
- {name: PADDOCK_STORE_S3_ENDPOINT, value: {{ required (printf $why "s3.endpoint") $s3.endpoint | quote }}}
- {name: PADDOCK_STORE_S3_REGION, value: {{ quote $s3.region }}}
- {name: PADDOCK_STORE_S3_BUCKET, value: {{ required (printf $why "s3.bucket") $s3.bucket | quote }}}
- {name: PADDOCK_STORE_S3_ID, valueFrom: {secretKeyRef: {name: {{ $keys }}, key: accessKeyId}}}
- {name: PADDOCK_STORE_S3_SECRET, valueFrom: {secretKeyRef: {name: {{ $keys }}, key: secretAccessKey}}}
{{- else if gt (int .Values.replicas) 1 }}
{{- fail "replicas above 1 need the values postgres and s3, since only one operator can have the volume" }}
{{- end }}
{{- end }}

{{/* The replica that the Services lead to. It labels itself once it is elected. */}}
{{- define "paddock.active" -}}
{{ include "paddock.selector" . }}
{{- if .Values.postgres.url }}
paddock.dev/role: active
{{- end }}
{{- end }}
