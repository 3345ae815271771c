apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "superagent.name" . }}-api
  labels: {{- include "superagent.labels" . | nindent 4 }}
spec:
  replicas: 1
  # The new release migrates the database, which the old release then cannot use.
  strategy: { type: Recreate }
  selector:
    matchLabels:
      {{- include "superagent.selector" . | nindent 6 }}
      app.kubernetes.io/component: api
  template: {{- include "superagent.pod" (dict "root" . "role" "api" "values" .Values.api) | nindent 4 }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ include "superagent.name" . }}-api
  labels: {{- include "superagent.labels" . | nindent 4 }}
spec:
  selector:
    {{- include "superagent.selector" . | nindent 4 }}
    app.kubernetes.io/component: api
  ports:
    - { name: http, port: 3082, targetPort: http }
    - { name: webhook, port: 3083, targetPort: webhook }
