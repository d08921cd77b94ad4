composed:
  coder-deployment: Deployment/wsproxy-coder
  coder-provider-config: ProviderConfig/wsproxy-coder
  coder-registration: ProxyRegistration/wsproxy-coder
  coder-service: Service/wsproxy-coder
  coder-service-account-wsproxy-coder: ServiceAccount/wsproxy-coder
  coder-token-coder-proxy-token: Secret/coder-proxy-token
composite:
  apiVersion: coder.com/v1alpha1
  kind: WorkspaceProxy
  metadata:
    generation: 1
    name: coder
    namespace: team
    uid: xr
  spec:
    bootstrap:
      coderURL: https://a.example.com
      credentialsSecretRef:
        name: owner
  status:
    accessURL: http://wsproxy-coder.team.svc.cluster.local
    conditions:
    - message: ""
      reason: Valid
      status: "True"
      type: SpecValid
    - message: ""
      reason: Available
      status: "True"
      type: ObjectsOwned
    - message: ""
      reason: Available
      status: "True"
      type: ObjectsApplied
    - message: ""
      reason: Available
      status: "True"
      type: CoderSynced
    - message: ""
      reason: Available
      status: "True"
      type: TokenReady
    - message: ""
      reason: Available
      status: "True"
      type: WorkloadReady
    image: ghcr.io/coder/coder:v2.30.0
    observedGeneration: 1
    phase: Ready
    proxyTokenSecretRef:
      key: token
      name: coder-proxy-token
    readyReplicas: 1
    registered: true
    url: http://wsproxy-coder.team.svc.cluster.local
objects:
  Deployment/wsproxy-coder:
    apiVersion: apps/v1
    kind: Deployment
    metadata:
      annotations:
        coder.com/last-image: ghcr.io/coder/coder:v2.30.0
        coder.com/spec-hash: 736e6d3a19277a7337d2
      generation: 2
      labels:
        app.kubernetes.io/instance: coder
        app.kubernetes.io/managed-by: coderplane
        app.kubernetes.io/name: coder-workspace-proxy
        app.kubernetes.io/part-of: coder
      name: wsproxy-coder
      namespace: team
      ownerReferences:
      - apiVersion: ""
        controller: true
        kind: WorkspaceProxy
        name: coder
        uid: xr
      uid: uid-2
    spec:
      replicas: 1
      selector:
        matchLabels:
          app.kubernetes.io/instance: coder
          app.kubernetes.io/name: coder-workspace-proxy
      strategy:
        rollingUpdate:
          maxSurge: 1
          maxUnavailable: 0
        type: RollingUpdate
      template:
        metadata:
          annotations:
            coder.com/image: ghcr.io/coder/coder:v2.30.0
            coder.com/secrets-hash: b70a5be84e115e036c92
            coder.com/template-hash: abdce7094164e655d060
          labels:
            app.kubernetes.io/instance: coder
            app.kubernetes.io/managed-by: coderplane
            app.kubernetes.io/name: coder-workspace-proxy
            app.kubernetes.io/part-of: coder
            coder.com/deployment: wsproxy-coder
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
              value: https://a.example.com
            - name: CODER_ACCESS_URL
              value: http://wsproxy-coder.team.svc.cluster.local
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
                  name: coder-proxy-token
            - name: CODER_DERP_SERVER_RELAY_URL
              value: http://$(KUBE_POD_IP):8080
            image: ghcr.io/coder/coder:v2.30.0
            imagePullPolicy: IfNotPresent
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
            volumeMounts:
            - mountPath: /tmp
              name: coder-tmp
            - mountPath: /home/coder/.cache
              name: coder-cache
          enableServiceLinks: false
          serviceAccountName: wsproxy-coder
          terminationGracePeriodSeconds: 60
          topologySpreadConstraints:
          - labelSelector:
              matchLabels:
                app.kubernetes.io/instance: coder
                app.kubernetes.io/name: coder-workspace-proxy
            maxSkew: 1
            topologyKey: kubernetes.io/hostname
            whenUnsatisfiable: ScheduleAnyway
          - labelSelector:
              matchLabels:
                app.kubernetes.io/instance: coder
                app.kubernetes.io/name: coder-workspace-proxy
            maxSkew: 1
            topologyKey: topology.kubernetes.io/zone
            whenUnsatisfiable: ScheduleAnyway
          volumes:
          - emptyDir: {}
            name: coder-tmp
          - emptyDir: {}
            name: coder-cache
    status:
      availableReplicas: 1
      observedGeneration: 2
      readyReplicas: 1
      replicas: 1
      updatedReplicas: 1
  Namespace/team:
    apiVersion: v1
    kind: Namespace
    metadata:
      generation: 1
      name: team
      namespace: ""
      uid: uid-1
  ProviderConfig/wsproxy-coder:
    apiVersion: coder.m.crossplane.io/v1alpha1
    kind: ProviderConfig
    metadata:
      annotations:
        coder.com/spec-hash: ac3441aa6088e9f6667f
      generation: 1
      labels:
        app.kubernetes.io/instance: coder
        app.kubernetes.io/managed-by: coderplane
        app.kubernetes.io/name: coder-workspace-proxy
        app.kubernetes.io/part-of: coder
      name: wsproxy-coder
      namespace: team
      ownerReferences:
      - apiVersion: ""
        controller: true
        kind: WorkspaceProxy
        name: coder
        uid: xr
      uid: uid-3
    spec:
      tokenSecretRef:
        key: token
        name: owner
      url: https://a.example.com
  ProxyRegistration/wsproxy-coder:
    apiVersion: coder.m.crossplane.io/v1alpha1
    kind: ProxyRegistration
    metadata:
      annotations:
        coder.com/spec-hash: 64895f69a68653f043d5
      generation: 1
      labels:
        app.kubernetes.io/instance: coder
        app.kubernetes.io/managed-by: coderplane
        app.kubernetes.io/name: coder-workspace-proxy
        app.kubernetes.io/part-of: coder
      name: wsproxy-coder
      namespace: team
      ownerReferences:
      - apiVersion: ""
        controller: true
        kind: WorkspaceProxy
        name: coder
        uid: xr
      uid: uid-4
    spec:
      forProvider:
        name: coder
      providerConfigRef:
        kind: ProviderConfig
        name: wsproxy-coder
      writeConnectionSecretToRef:
        name: wsproxy-coder-registration
    status:
      conditions:
      - observedGeneration: 1
        reason: Available
        status: "True"
        type: Ready
  Secret/coder-proxy-token:
    apiVersion: v1
    data:
      token: czNjcmV0
    kind: Secret
    metadata:
      annotations:
        coder.com/spec-hash: dfb38f64d559888b7de2
      generation: 1
      labels:
        app.kubernetes.io/instance: coder
        app.kubernetes.io/managed-by: coderplane
        app.kubernetes.io/name: coder-workspace-proxy
        app.kubernetes.io/part-of: coder
      name: coder-proxy-token
      namespace: team
      ownerReferences:
      - apiVersion: ""
        controller: true
        kind: WorkspaceProxy
        name: coder
        uid: xr
      uid: uid-8
  Secret/wsproxy-coder-registration:
    apiVersion: v1
    data:
      token: czNjcmV0
    kind: Secret
    metadata:
      generation: 1
      name: wsproxy-coder-registration
      namespace: team
      uid: uid-7
  Service/wsproxy-coder:
    apiVersion: v1
    kind: Service
    metadata:
      annotations:
        coder.com/spec-hash: ae934f12b36a6131f32e
      generation: 1
      labels:
        app.kubernetes.io/instance: coder
        app.kubernetes.io/managed-by: coderplane
        app.kubernetes.io/name: coder-workspace-proxy
        app.kubernetes.io/part-of: coder
      name: wsproxy-coder
      namespace: team
      ownerReferences:
      - apiVersion: ""
        controller: true
        kind: WorkspaceProxy
        name: coder
        uid: xr
      uid: uid-5
    spec:
      ports:
      - name: http
        port: 80
        protocol: TCP
        targetPort: http
      selector:
        app.kubernetes.io/instance: coder
        app.kubernetes.io/name: coder-workspace-proxy
      type: ClusterIP
  ServiceAccount/wsproxy-coder:
    apiVersion: v1
    kind: ServiceAccount
    metadata:
      annotations:
        coder.com/spec-hash: a08f1c8b17c351d8e93d
      generation: 1
      labels:
        app.kubernetes.io/instance: coder
        app.kubernetes.io/managed-by: coderplane
        app.kubernetes.io/name: coder-workspace-proxy
        app.kubernetes.io/part-of: coder
      name: wsproxy-coder
      namespace: team
      ownerReferences:
      - apiVersion: ""
        controller: true
        kind: WorkspaceProxy
        name: coder
        uid: xr
      uid: uid-6
