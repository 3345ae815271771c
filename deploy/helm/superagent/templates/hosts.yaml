{{- $name := printf "%s-host" (include "superagent.name" .) }}
# A pod's name is its host name, and keeps its volume. So a Ticket's commands always find its directory.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: {{ $name }}
  labels: {{- include "superagent.labels" . | nindent 4 }}
spec:
  serviceName: {{ $name }}
  replicas: {{ .Values.hosts.replicas }}
  podManagementPolicy: Parallel
  selector:
    matchLabels:
      {{- include "superagent.selector" . | nindent 6 }}
      app.kubernetes.io/component: host
  template: {{- include "superagent.pod" (dict "root" . "role" "host" "values" .Values.hosts) | nindent 4 }}
  volumeClaimTemplates:
    - metadata:
        name: state
      spec:
        accessModes: [ReadWriteOnce]
        {{- with .Values.hosts.storage.className }}
        storageClassName: {{ quote . }}
        {{- end }}
        resources:
          requests:
            storage: {{ quote .Values.hosts.storage.size }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}
  labels: {{- include "superagent.labels" . | nindent 4 }}
spec:
  clusterIP: None
  selector:
    {{- include "superagent.selector" . | nindent 4 }}
    app.kubernetes.io/component: host
  ports:
    - { name: http, port: 3082, targetPort: http }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ $name }}
  labels: {{- include "superagent.labels" . | nindent 4 }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      {{- include "superagent.selector" . | nindent 6 }}
      app.kubernetes.io/component: host
