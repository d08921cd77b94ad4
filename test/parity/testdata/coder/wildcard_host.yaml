coder:
  image: {tag: v2.30.0}
  ingress:
    enable: true
    host: coder.example.com
    wildcardHost: "*.example.com"
    tls: {enable: true, secretName: coder-tls}
