coder:
  image: {tag: v2.30.0}
  securityContext: {runAsUser: 0, runAsNonRoot: false, capabilities: {add: [NET_ADMIN]}}
