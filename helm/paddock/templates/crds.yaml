{{- /* Helm never upgrades what is in a chart's crds folder, so these are templates. Each says that it is to be kept. */}}
{{- range $path, $_ := .Files.Glob "files/crds/*.yaml" }}
---
{{ $.Files.Get $path | replace "\"paddock-system\"" (quote $.Release.Namespace) }}
{{- else }}
{{- fail "files/crds is empty; it is a symbolic link, so use a whole checkout or a packaged chart" }}
{{- end }}
