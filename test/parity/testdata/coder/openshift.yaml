# Null turns a default off.
coder:
  image: {tag: v2.30.0}
  securityContext: {runAsUser: null, runAsGroup: null, readOnlyRootFilesystem: true}
  affinity: null
  serviceAccount: {workspacePerms: false}
  service: {type: ClusterIP, httpNodePort: 30080, loadBalancerIP: 192.0.2.10}
