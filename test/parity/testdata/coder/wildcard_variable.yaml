coder:
  image: {tag: v2.30.0}
  env: [{name: CODER_WILDCARD_ACCESS_URL, value: "*.example.com"}]
  ingress: {enable: true, host: coder.example.com}
