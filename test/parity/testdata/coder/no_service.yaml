coder:
  image: {tag: v2.30.0}
  service: {enable: false}
