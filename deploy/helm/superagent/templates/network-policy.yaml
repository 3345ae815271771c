{{- with .Values.networkPolicy }}
{{- if .enabled }}
# The pods never call each other: all that they share goes through PostgreSQL and Temporal.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ include "superagent.name" $ }}
  labels: {{- include "superagent.labels" $ | nindent 4 }}
spec:
  podSelector:
    matchLabels: {{- include "superagent.selector" $ | nindent 6 }}
  policyTypes: [Ingress{{ if .egress }}, Egress{{ end }}]
  {{- if or .apiFrom $.Values.ingress.enabled }}
  ingress:
    {{- with .apiFrom }}
    - ports: [{ port: http }]
      from: {{- toYaml . | nindent 8 }}
    {{- end }}
    {{- if $.Values.ingress.enabled }}
    - ports: [{ port: webhook }]
      from: {{- toYaml .webhookFrom | nindent 8 }}
    {{- end }}
  {{- end }}
  {{- with .egress }}
  egress:
    - ports: [{ port: 53, protocol: UDP }, { port: 53, protocol: TCP }]
    {{- toYaml . | nindent 4 }}
  {{- end }}
{{- end }}
{{- end }}
