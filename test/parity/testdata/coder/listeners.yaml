# since: v2.35.0
coder:
  image: {tag: v2.35.2}
  env:
    - {name: CODER_ACCESS_URL, value: "https://coder.example.com"}
  listenerset:
    enable: true
    annotations: {cert-manager.io/issuer: public}
    parentRef: {name: edge, namespace: gateways}
    listeners:
      - {name: http, hostname: coder.example.com, port: 80, protocol: HTTP}
      - name: https
        hostname: coder.example.com
        port: 443
        protocol: HTTPS
        tls: {mode: Terminate, certificateRefs: [{name: coder-tls}]}
  httproute:
    enable: true
    host: coder.example.com
    parentRefs:
      - {kind: ListenerSet, name: coder, port: 80}
      - {kind: ListenerSet, name: coder, port: 443}
      - {name: inner, port: 8080}
