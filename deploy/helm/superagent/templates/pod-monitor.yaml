{{- with .Values.podMonitor }}
{{- $hasOperator := $.Capabilities.APIVersions.Has "monitoring.coreos.com/v1/PodMonitor" }}
{{- if or (eq (toString .enabled) "true") (and (eq (toString .enabled) "auto") $hasOperator) }}
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: {{ include "superagent.name" $ }}
  labels: {{- merge (include "superagent.labels" $ | fromYaml) .labels | toYaml | nindent 4 }}
spec:
  selector:
    matchLabels: {{- include "superagent.selector" $ | nindent 6 }}
  podMetricsEndpoints:
    - port: http
      path: /metrics
      authorization:
        type: Bearer
        credentials:
          name: {{ default (first $.Values.existingSecrets) .tokenSecret | quote }}
          key: SUPERAGENT_API_TOKEN
{{- end }}
{{- end }}
