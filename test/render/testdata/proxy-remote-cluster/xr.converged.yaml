# warning: WorkspaceProxy coder/singapore: Secret "singapore-tls" is yours to create. A placeholder stood in for it: pass it with --required if its content matters.
# warning: WorkspaceProxy coder/singapore: Secret "singapore-token" is yours to create. A placeholder stood in for it: pass it with --required if its content matters.
---
apiVersion: coder.com/v1alpha1
kind: WorkspaceProxy
metadata:
  generation: 1
  name: singapore
  namespace: coder
spec:
  crossplane:
    resourceRefs:
    - apiVersion: apps/v1
      kind: Deployment
      name: wsproxy-singapore
    - apiVersion: networking.k8s.io/v1
      kind: Ingress
      name: wsproxy-singapore
    - apiVersion: v1
      kind: ServiceAccount
      name: wsproxy-singapore
    - apiVersion: v1
      kind: Service
      name: wsproxy-singapore
  expose:
    ingress:
      host: singapore.coder.example.com
      tls:
        secretName: singapore-tls
      wildcardHost: '*.singapore.coder.example.com'
  primaryAccessURL: https://coder.example.com
  proxySessionTokenSecretRef:
    name: singapore-token
status:
  accessURL: https://singapore.coder.example.com
  certificateExpiry: "9999-12-31T23:59:59Z"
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
    type: CertificateReady
  - lastTransitionTime: "2024-01-01T00:00:00Z"
    reason: Available
    status: "True"
    type: Exposed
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
    name: singapore-token
  readyReplicas: 1
  registered: false
  specHash: c063d68049f834f9d535
  url: http://wsproxy-singapore.coder.svc.cluster.local
---
apiVersion: apps/v1
kind: Deployment
metadata:
  annotations:
    coder.com/last-image: ghcr.io/coder/coder:v2.34.18
    coder.com/revision: "3"
    coder.com/rolled-out: af0b74ce4b44089bc95a
    coder.com/spec-hash: b20615cb336a3d923be7
    crossplane.io/composition-resource-name: coder-deployment
  labels:
    app.kubernetes.io/instance: singapore
    app.kubernetes.io/managed-by: coderplane
    app.kubernetes.io/name: coder-workspace-proxy
    app.kubernetes.io/part-of: coder
    crossplane.io/composite: singapore
  name: wsproxy-singapore
  namespace: coder
  ownerReferences:
  - apiVersion: coder.com/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: WorkspaceProxy
    name: singapore
    uid: b6aacdad-68ae-5432-b56d-355dd322ce43
spec:
  selector:
    matchLabels:
      app.kubernetes.io/instance: singapore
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
        coder.com/secrets-hash: 433fa6867f668647109d
        coder.com/template-hash: af0b74ce4b44089bc95a
      labels:
        app.kubernetes.io/instance: singapore
        app.kubernetes.io/managed-by: coderplane
        app.kubernetes.io/name: coder-workspace-proxy
        app.kubernetes.io/part-of: coder
        coder.com/deployment: wsproxy-singapore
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
          value: https://singapore.coder.example.com
        - name: CODER_WILDCARD_ACCESS_URL
          value: '*.singapore.coder.example.com'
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
              name: singapore-token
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
      serviceAccountName: wsproxy-singapore
      terminationGracePeriodSeconds: 60
      topologySpreadConstraints:
      - labelSelector:
          matchLabels:
            app.kubernetes.io/instance: singapore
            app.kubernetes.io/name: coder-workspace-proxy
        maxSkew: 1
        topologyKey: kubernetes.io/hostname
        whenUnsatisfiable: ScheduleAnyway
      - labelSelector:
          matchLabels:
            app.kubernetes.io/instance: singapore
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
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  annotations:
    coder.com/spec-hash: 938ffd62281e907caac8
    crossplane.io/composition-resource-name: coder-ingress
  labels:
    app.kubernetes.io/instance: singapore
    app.kubernetes.io/managed-by: coderplane
    app.kubernetes.io/name: coder-workspace-proxy
    app.kubernetes.io/part-of: coder
    crossplane.io/composite: singapore
  name: wsproxy-singapore
  namespace: coder
  ownerReferences:
  - apiVersion: coder.com/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: WorkspaceProxy
    name: singapore
    uid: b6aacdad-68ae-5432-b56d-355dd322ce43
spec:
  rules:
  - host: singapore.coder.example.com
    http:
      paths:
      - backend:
          service:
            name: wsproxy-singapore
            port:
              name: http
        path: /
        pathType: Prefix
  - host: '*.singapore.coder.example.com'
    http:
      paths:
      - backend:
          service:
            name: wsproxy-singapore
            port:
              name: http
        path: /
        pathType: Prefix
  tls:
  - hosts:
    - singapore.coder.example.com
    - '*.singapore.coder.example.com'
    secretName: singapore-tls
---
apiVersion: v1
kind: Service
metadata:
  annotations:
    coder.com/spec-hash: f6a6861eb0ccd9d215dd
    crossplane.io/composition-resource-name: coder-service
  labels:
    app.kubernetes.io/instance: singapore
    app.kubernetes.io/managed-by: coderplane
    app.kubernetes.io/name: coder-workspace-proxy
    app.kubernetes.io/part-of: coder
    crossplane.io/composite: singapore
  name: wsproxy-singapore
  namespace: coder
  ownerReferences:
  - apiVersion: coder.com/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: WorkspaceProxy
    name: singapore
    uid: b6aacdad-68ae-5432-b56d-355dd322ce43
spec:
  ports:
  - name: http
    port: 80
    protocol: TCP
    targetPort: http
  selector:
    app.kubernetes.io/instance: singapore
    app.kubernetes.io/name: coder-workspace-proxy
  type: ClusterIP
---
apiVersion: v1
kind: ServiceAccount
metadata:
  annotations:
    coder.com/spec-hash: 08f82612d358c9ec78e4
    crossplane.io/composition-resource-name: coder-service-account-wsproxy-singapore
  labels:
    app.kubernetes.io/instance: singapore
    app.kubernetes.io/managed-by: coderplane
    app.kubernetes.io/name: coder-workspace-proxy
    app.kubernetes.io/part-of: coder
    crossplane.io/composite: singapore
  name: wsproxy-singapore
  namespace: coder
  ownerReferences:
  - apiVersion: coder.com/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: WorkspaceProxy
    name: singapore
    uid: b6aacdad-68ae-5432-b56d-355dd322ce43
