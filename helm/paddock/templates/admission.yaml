{{- $operator := printf "system:serviceaccount:%s:paddock" .Release.Namespace }}
{{- range $path, $_ := .Files.Glob "files/admission/*.yaml" }}
---
{{ $.Files.Get $path | replace "system:serviceaccount:paddock-system:paddock" $operator }}
{{- end }}
