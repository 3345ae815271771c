apiVersion: v2
name: superagent
description: A self-hosted coding agent for a team's GitHub repository, durable on Temporal.
version: 0.1.0
appVersion: 0.1.0
kubeVersion: '>=1.30.0-0'
