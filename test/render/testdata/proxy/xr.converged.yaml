# warning: WorkspaceProxy coder/sydney: Secret "sydney-token" is yours to create. A placeholder stood in for it: pass it with --required if its content matters.
---
apiVersion: coder.com/v1alpha1
kind: WorkspaceProxy
metadata:
  generation: 1
  name: sydney
  namespace: coder
spec:
  accessURL: https://sydney.coder.example.com
  crossplane:
    resourceRefs:
    - apiVersion: apps/v1
      kind: Deployment
      name: wsproxy-sydney
    - apiVersion: v1
      kind: ServiceAccount
      name: wsproxy-sydney
    - apiVersion: v1
      kind: Service
      name: wsproxy-sydney
  primaryAccessURL: https://coder.example.com
  proxySessionTokenSecretRef:
    name: sydney-token
status:
  accessURL: https://sydney.coder.example.com
  conditions:
  - lastTransitionTime: "2024-01-01T00:00:00Z"
    observedGeneration: 1
    reason: WatchCircuitClosed
    status: "True"
    type: Responsive
  - lastTransitionTime: "2024-01-01T00:00:00Z"
    reason: Valid
    status: "True"
    type: SpecValid
  - lastTransitionTime: "2024-01-01T00:00:00Z"
    reason: Available
    status: "True"
    type: ObjectsOwned
  - lastTransitionTime: "2024-01-01T00:00:00Z"
    reason: Available
    status: "True"
    type: ObjectsApplied
  - lastTransitionTime: "2024-01-01T00:00:00Z"
    reason: Available
    status: "True"
    type: TokenReady
  - lastTransitionTime: "2024-01-01T00:00:00Z"
    reason: Available
    status: "True"
    type: WorkloadReady
  - lastTransitionTime: "2024-01-01T00:00:00Z"
    reason: ReconcileSuccess
    status: "True"
    type: Synced
  - lastTransitionTime: "2024-01-01T00:00:00Z"
    reason: Available
    status: "True"
    type: Ready
  image: ghcr.io/coder/coder:v2.34.18
  observedGeneration: 1
  phase: Ready
  proxyTokenSecretRef:
    key: token
    name: sydney-token
  readyReplicas: 1
  registered: false
  specHash: 9ff1e044fe7462a0dd8b
  url: http://wsproxy-sydney.coder.svc.cluster.local
---
apiVersion: apps/v1
kind: Deployment
metadata:
  annotations:
    coder.com/last-image: ghcr.io/coder/coder:v2.34.18
    coder.com/revision: "3"
    coder.com/rolled-out: 36efb019c68176be2af9
    coder.com/spec-hash: 5c95fde7a6a19cf49d07
    crossplane.io/composition-resource-name: coder-deployment
  labels:
    app.kubernetes.io/instance: sydney
    app.kubernetes.io/managed-by: coderplane
    app.kubernetes.io/name: coder-workspace-proxy
    app.kubernetes.io/part-of: coder
    crossplane.io/composite: sydney
  name: wsproxy-sydney
  namespace: coder
  ownerReferences:
  - apiVersion: coder.com/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: WorkspaceProxy
    name: sydney
    uid: 8b3fe9e4-4ab7-5d27-9257-610813dc8a1d
spec:
  selector:
    matchLabels:
      app.kubernetes.io/instance: sydney
      app.kubernetes.io/name: coder-workspace-proxy
  strategy:
    rollingUpdate:
      maxSurge: 1
      maxUnavailable: 0
    type: RollingUpdate
  template:
    metadata:
      annotations:
        coder.com/image: ghcr.io/coder/coder:v2.34.18
        coder.com/secrets-hash: 9e6c698b7cb9f09ecaf8
        coder.com/template-hash: 36efb019c68176be2af9
      labels:
        app.kubernetes.io/instance: sydney
        app.kubernetes.io/managed-by: coderplane
        app.kubernetes.io/name: coder-workspace-proxy
        app.kubernetes.io/part-of: coder
        coder.com/deployment: wsproxy-sydney
    spec:
      automountServiceAccountToken: false
      containers:
      - args:
        - wsproxy
        - server
        command:
        - /opt/coder
        env:
        - name: CODER_PRIMARY_ACCESS_URL
          value: https://coder.example.com
        - name: CODER_ACCESS_URL
          value: https://sydney.coder.example.com
        - name: CODER_HTTP_ADDRESS
          value: 0.0.0.0:8080
        - name: KUBE_POD_IP
          valueFrom:
            fieldRef:
              apiVersion: v1
              fieldPath: status.podIP
        - name: CODER_PROXY_SESSION_TOKEN
          valueFrom:
            secretKeyRef:
              key: token
              name: sydney-token
        - name: CODER_DERP_SERVER_RELAY_URL
          value: http://$(KUBE_POD_IP):8080
        image: ghcr.io/coder/coder:v2.34.18
        imagePullPolicy: IfNotPresent
        lifecycle:
          preStop:
            sleep:
              seconds: 3
        livenessProbe:
          failureThreshold: 6
          httpGet:
            path: /healthz
            port: http
            scheme: HTTP
          terminationGracePeriodSeconds: 10
          timeoutSeconds: 5
        name: coder
        ports:
        - containerPort: 8080
          name: http
          protocol: TCP
        readinessProbe:
          httpGet:
            path: /healthz
            port: http
            scheme: HTTP
        resources: {}
        securityContext:
          allowPrivilegeEscalation: false
          capabilities:
            drop:
            - ALL
          runAsGroup: 1000
          runAsNonRoot: true
          runAsUser: 1000
          seccompProfile:
            type: RuntimeDefault
        startupProbe:
          failureThreshold: 604800
          httpGet:
            path: /healthz
            port: http
            scheme: HTTP
          periodSeconds: 1
        terminationMessagePolicy: FallbackToLogsOnError
        volumeMounts:
        - mountPath: /tmp
          name: coder-tmp
        - mountPath: /home/coder/.cache
          name: coder-cache
      enableServiceLinks: false
      serviceAccountName: wsproxy-sydney
      terminationGracePeriodSeconds: 60
      topologySpreadConstraints:
      - labelSelector:
          matchLabels:
            app.kubernetes.io/instance: sydney
            app.kubernetes.io/name: coder-workspace-proxy
        maxSkew: 1
        topologyKey: kubernetes.io/hostname
        whenUnsatisfiable: ScheduleAnyway
      - labelSelector:
          matchLabels:
            app.kubernetes.io/instance: sydney
            app.kubernetes.io/name: coder-workspace-proxy
        maxSkew: 1
        topologyKey: topology.kubernetes.io/zone
        whenUnsatisfiable: ScheduleAnyway
      volumes:
      - emptyDir: {}
        name: coder-tmp
      - emptyDir: {}
        name: coder-cache
---
apiVersion: v1
kind: Service
metadata:
  annotations:
    coder.com/spec-hash: 84367c2f0cad1a4a2eff
    crossplane.io/composition-resource-name: coder-service
  labels:
    app.kubernetes.io/instance: sydney
    app.kubernetes.io/managed-by: coderplane
    app.kubernetes.io/name: coder-workspace-proxy
    app.kubernetes.io/part-of: coder
    crossplane.io/composite: sydney
  name: wsproxy-sydney
  namespace: coder
  ownerReferences:
  - apiVersion: coder.com/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: WorkspaceProxy
    name: sydney
    uid: 8b3fe9e4-4ab7-5d27-9257-610813dc8a1d
spec:
  ports:
  - name: http
    port: 80
    protocol: TCP
    targetPort: http
  selector:
    app.kubernetes.io/instance: sydney
    app.kubernetes.io/name: coder-workspace-proxy
  type: ClusterIP
---
apiVersion: v1
kind: ServiceAccount
metadata:
  annotations:
    coder.com/spec-hash: edda90d98541f0d469e0
    crossplane.io/composition-resource-name: coder-service-account-wsproxy-sydney
  labels:
    app.kubernetes.io/instance: sydney
    app.kubernetes.io/managed-by: coderplane
    app.kubernetes.io/name: coder-workspace-proxy
    app.kubernetes.io/part-of: coder
    crossplane.io/composite: sydney
  name: wsproxy-sydney
  namespace: coder
  ownerReferences:
  - apiVersion: coder.com/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: WorkspaceProxy
    name: sydney
    uid: 8b3fe9e4-4ab7-5d27-9257-610813dc8a1d
