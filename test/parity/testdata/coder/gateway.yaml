# since: v2.35.0
coder:
  image: {tag: v2.35.2}
  tolerations: {}
  nodeSelector: []
  env:
    - {name: CODER_ACCESS_URL, value: "https://coder.example.com"}
    - {name: CODER_WILDCARD_ACCESS_URL, value: "*.example.com"}
  httproute:
    enable: true
    host: coder.example.com
    wildcardHost: "*.example.com"
    parentRefs: [{name: edge, namespace: gateways, sectionName: https}, {name: inner}]
