{{/* The plain variables of every pod, as a map. It takes the values. */}}
{{- define "superagent.variables" -}}
SUPERAGENT_STATE_DIR: /var/lib/superagent/state
SUPERAGENT_HOST: 0.0.0.0
SUPERAGENT_PORT: "3082"
SUPERAGENT_WEBHOOK_HOST: 0.0.0.0
SUPERAGENT_WEBHOOK_PORT: "3083"
SUPERAGENT_SANDBOX: {{ ternary "required" "off" .sandbox.enabled | quote }}
{{- with .temporal }}
TEMPORAL_ADDRESS: {{ quote .address }}
TEMPORAL_NAMESPACE: {{ quote .namespace }}
{{- with .uiUrl }}
SUPERAGENT_TEMPORAL_UI_URL: {{ quote . }}
{{- end }}
{{- if .tls.enabled }}
TEMPORAL_TLS: "true"
{{- end }}
{{- with .tls.serverName }}
TEMPORAL_TLS_SERVER_NAME: {{ quote . }}
{{- end }}
{{- if .tls.clientSecret }}
TEMPORAL_TLS_CLIENT_CERT_PATH: /etc/superagent/temporal-client/tls.crt
TEMPORAL_TLS_CLIENT_KEY_PATH: /etc/superagent/temporal-client/tls.key
{{- end }}
{{- if .tls.caSecret }}
TEMPORAL_TLS_SERVER_CA_CERT_PATH: /etc/superagent/temporal-ca/ca.crt
{{- end }}
{{- end }}
{{- range $name, $value := .env }}
{{- /* Helm would print an App's id of 1234567 as 1.234567e+06. */}}
{{ quote $name }}: {{ ternary $value (toJson $value) (kindIs "string" $value) | toJson }}
{{- end }}
{{- end }}
