apiVersion: v2
name: coder
version: 0.1.0
