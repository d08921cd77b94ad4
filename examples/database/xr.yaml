# A database that survives the loss of a node without losing a commit, on nodes of its own, shut off from
# workspaces, and with backups that are written under a cloud role and restored each night to check them.
apiVersion: coder.com/v1alpha1
kind: CoderControlPlane
metadata:
  name: coder
  namespace: coder
spec:
  bootstrap:
    adminUsers:
      - username: admin
        email: admin@example.com
  networkPolicy:
    enabled: true
  database:
    instances: 3
    synchronous:
      number: 1
    walStorage:
      size: 5Gi
    parameters:
      max_connections: "200"
    nodeSelector:
      example.com/pool: databases
    tolerations:
      - {key: example.com/pool, value: databases, effect: NoSchedule}
    affinity:
      nodeAffinity:
        requiredDuringSchedulingIgnoredDuringExecution:
          nodeSelectorTerms:
            - matchExpressions:
                - {key: kubernetes.io/arch, operator: In, values: [amd64, arm64]}
    topologySpreadConstraints:
      - {maxSkew: 1, topologyKey: topology.kubernetes.io/zone, whenUnsatisfiable: DoNotSchedule}
    priorityClassName: databases
    imagePullSecrets:
      - name: registry
    podLabels:
      example.com/team: platform
    serviceAccount:
      annotations:
        eks.amazonaws.com/role-arn: arn:aws:iam::111122223333:role/coder-backups
    metrics:
      enabled: true
    backup:
      verify: true
      retention: 30d
      objectStore:
        destinationPath: s3://example-backups/coder
