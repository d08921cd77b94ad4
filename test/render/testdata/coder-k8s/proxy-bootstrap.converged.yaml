# warning: WorkspaceProxy coder/frankfurt: The proxy has no public URL, so nobody outside the cluster can use it: set spec.accessURL or spec.expose.
---
apiVersion: coder.com/v1alpha1
kind: WorkspaceProxy
metadata:
  generation: 1
  name: frankfurt
  namespace: coder
spec:
  bootstrap:
    coderURL: https://coder.example.com
    credentialsSecretRef:
      key: token
      name: coder-session
    displayName: Frankfurt
    generatedTokenSecretName: frankfurt-token
    proxyName: eu-central
  crossplane:
    resourceRefs:
    - apiVersion: apps/v1
      kind: Deployment
      name: wsproxy-frankfurt
    - apiVersion: coder.m.crossplane.io/v1alpha1
      kind: ProviderConfig
      name: wsproxy-frankfurt
    - apiVersion: coder.m.crossplane.io/v1alpha1
      kind: ProxyRegistration
      name: wsproxy-frankfurt
    - apiVersion: v1
      kind: Secret
      name: frankfurt-token
    - apiVersion: v1
      kind: ServiceAccount
      name: wsproxy-frankfurt
    - apiVersion: v1
      kind: Service
      name: wsproxy-frankfurt
  derpOnly: true
status:
  accessURL: http://wsproxy-frankfurt.coder.svc.cluster.local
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
    message: 'The proxy has no public URL, so nobody outside the cluster can use it:
      set spec.accessURL or spec.expose.'
    reason: Advice
    status: "True"
    type: Warnings
  - lastTransitionTime: "2024-01-01T00:00:00Z"
    reason: ReconcileSuccess
    status: "True"
    type: Synced
  - lastTransitionTime: "2024-01-01T00:00:00Z"
    reason: Available
    status: "True"
    type: Ready
  - lastTransitionTime: "2024-01-01T00:00:00Z"
    reason: Available
    status: "True"
    type: CoderSynced
  - lastTransitionTime: "2024-01-01T00:00:00Z"
    reason: Available
    status: "True"
    type: Connected
  image: ghcr.io/coder/coder:v2.34.18
  observedGeneration: 1
  phase: Ready
  proxyTokenSecretRef:
    key: token
    name: frankfurt-token
  readyReplicas: 1
  registered: true
  specHash: 381916943cda89213f24
  url: http://wsproxy-frankfurt.coder.svc.cluster.local
---
apiVersion: apps/v1
kind: Deployment
metadata:
  annotations:
    coder.com/last-image: ghcr.io/coder/coder:v2.34.18
    coder.com/revision: "3"
    coder.com/rolled-out: a0f305338b5f893cce17
    coder.com/spec-hash: ddd422615613e0d5021e
    crossplane.io/composition-resource-name: coder-deployment
  labels:
    app.kubernetes.io/instance: frankfurt
    app.kubernetes.io/managed-by: coderplane
    app.kubernetes.io/name: coder-workspace-proxy
    app.kubernetes.io/part-of: coder
    crossplane.io/composite: frankfurt
  name: wsproxy-frankfurt
  namespace: coder
  ownerReferences:
  - apiVersion: coder.com/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: WorkspaceProxy
    name: frankfurt
    uid: ab5d2736-b3a5-5485-8397-114e900a658d
spec:
  selector:
    matchLabels:
      app.kubernetes.io/instance: frankfurt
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
        coder.com/secrets-hash: 7c14b48c895c7a7daf56
        coder.com/template-hash: a0f305338b5f893cce17
      labels:
        app.kubernetes.io/instance: frankfurt
        app.kubernetes.io/managed-by: coderplane
        app.kubernetes.io/name: coder-workspace-proxy
        app.kubernetes.io/part-of: coder
        coder.com/deployment: wsproxy-frankfurt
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
        - name: CODER_PROXY_DERP_ONLY
          value: "true"
        - name: CODER_ACCESS_URL
          value: http://wsproxy-frankfurt.coder.svc.cluster.local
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
              name: frankfurt-token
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
      serviceAccountName: wsproxy-frankfurt
      terminationGracePeriodSeconds: 60
      topologySpreadConstraints:
      - labelSelector:
          matchLabels:
            app.kubernetes.io/instance: frankfurt
            app.kubernetes.io/name: coder-workspace-proxy
        maxSkew: 1
        topologyKey: kubernetes.io/hostname
        whenUnsatisfiable: ScheduleAnyway
      - labelSelector:
          matchLabels:
            app.kubernetes.io/instance: frankfurt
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
apiVersion: coder.m.crossplane.io/v1alpha1
kind: ProviderConfig
metadata:
  annotations:
    coder.com/spec-hash: c81dbbd1295c7296b997
    crossplane.io/composition-resource-name: coder-provider-config
  labels:
    app.kubernetes.io/instance: frankfurt
    app.kubernetes.io/managed-by: coderplane
    app.kubernetes.io/name: coder-workspace-proxy
    app.kubernetes.io/part-of: coder
    crossplane.io/composite: frankfurt
  name: wsproxy-frankfurt
  namespace: coder
  ownerReferences:
  - apiVersion: coder.com/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: WorkspaceProxy
    name: frankfurt
    uid: ab5d2736-b3a5-5485-8397-114e900a658d
spec:
  tokenSecretRef:
    key: token
    name: coder-session
  url: https://coder.example.com
---
apiVersion: coder.m.crossplane.io/v1alpha1
kind: ProxyRegistration
metadata:
  annotations:
    coder.com/spec-hash: 8ec11428b6c77159ae41
    crossplane.io/composition-resource-name: coder-registration
  labels:
    app.kubernetes.io/instance: frankfurt
    app.kubernetes.io/managed-by: coderplane
    app.kubernetes.io/name: coder-workspace-proxy
    app.kubernetes.io/part-of: coder
    crossplane.io/composite: frankfurt
  name: wsproxy-frankfurt
  namespace: coder
  ownerReferences:
  - apiVersion: coder.com/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: WorkspaceProxy
    name: frankfurt
    uid: ab5d2736-b3a5-5485-8397-114e900a658d
spec:
  forProvider:
    displayName: Frankfurt
    name: eu-central
  providerConfigRef:
    kind: ProviderConfig
    name: wsproxy-frankfurt
  writeConnectionSecretToRef:
    name: wsproxy-frankfurt-registration
---
apiVersion: v1
kind: Service
metadata:
  annotations:
    coder.com/spec-hash: 6e4346f998b0a2734bdf
    crossplane.io/composition-resource-name: coder-service
  labels:
    app.kubernetes.io/instance: frankfurt
    app.kubernetes.io/managed-by: coderplane
    app.kubernetes.io/name: coder-workspace-proxy
    app.kubernetes.io/part-of: coder
    crossplane.io/composite: frankfurt
  name: wsproxy-frankfurt
  namespace: coder
  ownerReferences:
  - apiVersion: coder.com/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: WorkspaceProxy
    name: frankfurt
    uid: ab5d2736-b3a5-5485-8397-114e900a658d
spec:
  ports:
  - name: http
    port: 80
    protocol: TCP
    targetPort: http
  selector:
    app.kubernetes.io/instance: frankfurt
    app.kubernetes.io/name: coder-workspace-proxy
  type: ClusterIP
---
apiVersion: v1
kind: ServiceAccount
metadata:
  annotations:
    coder.com/spec-hash: 00043589fe4b63077a1a
    crossplane.io/composition-resource-name: coder-service-account-wsproxy-frankfurt
  labels:
    app.kubernetes.io/instance: frankfurt
    app.kubernetes.io/managed-by: coderplane
    app.kubernetes.io/name: coder-workspace-proxy
    app.kubernetes.io/part-of: coder
    crossplane.io/composite: frankfurt
  name: wsproxy-frankfurt
  namespace: coder
  ownerReferences:
  - apiVersion: coder.com/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: WorkspaceProxy
    name: frankfurt
    uid: ab5d2736-b3a5-5485-8397-114e900a658d
---
apiVersion: v1
data:
  token: PHBsYWNlaG9sZGVyPg==
kind: Secret
metadata:
  annotations:
    coder.com/spec-hash: cd6e315acc18f84d9772
    crossplane.io/composition-resource-name: coder-token-frankfurt-token
  labels:
    app.kubernetes.io/instance: frankfurt
    app.kubernetes.io/managed-by: coderplane
    app.kubernetes.io/name: coder-workspace-proxy
    app.kubernetes.io/part-of: coder
    crossplane.io/composite: frankfurt
  name: frankfurt-token
  namespace: coder
  ownerReferences:
  - apiVersion: coder.com/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: WorkspaceProxy
    name: frankfurt
    uid: ab5d2736-b3a5-5485-8397-114e900a658d
---
apiVersion: v1
kind: Secret
metadata:
  name: wsproxy-frankfurt-registration
  namespace: coder
stringData:
  token: <placeholder>
