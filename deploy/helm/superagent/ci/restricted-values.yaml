# For a namespace under the restricted Pod Security Standard, where no sandbox can run.
sandbox: { enabled: false }
hosts: { replicas: 1 }
networkPolicy: { enabled: false }
