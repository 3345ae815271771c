image:
  repository: registry.example.com/acme/superagent
  tag: '2'
  pullSecrets: [registry]
existingSecrets: [superagent, superagent-database]
env:
  SUPERAGENT_REPOSITORY: acme/widgets
  SUPERAGENT_ALLOWED: '@octocat, acme/developers'
  GITHUB_APP_ID: 1234567
temporal:
  address: temporal.example.com:7233
  namespace: agents
  uiUrl: https://temporal.example.com
  tls: { enabled: true, serverName: temporal.example.com, clientSecret: temporal-client, caSecret: temporal-ca }
api:
  podAnnotations: { example.com/owner: platform }
hosts:
  replicas: 3
  storage: { size: 200Gi, className: fast }
  drainSeconds: 1800
  nodeSelector: { pool: agents }
  tolerations: [{ key: agents, operator: Exists }]
sandbox:
  seccompProfile: { type: Localhost, localhostProfile: bubblewrap.json }
  appArmorProfile: { type: Localhost, localhostProfile: bubblewrap }
ingress:
  enabled: true
  className: traefik
  host: agent.example.com
  tlsSecret: agent-tls
networkPolicy:
  apiFrom: [{ namespaceSelector: { matchLabels: { kubernetes.io/metadata.name: monitoring } } }]
  webhookFrom: [{ namespaceSelector: { matchLabels: { kubernetes.io/metadata.name: traefik } } }]
  egress: [{ ports: [{ port: 443 }, { port: 5432 }, { port: 7233 }] }]
