# One test of some files, which are never made active. `coderplane template test` writes such a resource for you.
apiVersion: coder.m.crossplane.io/v1alpha1
kind: TemplateTestRun
metadata:
  name: hello
spec:
  providerConfigRef: {kind: ProviderConfig, name: coder}
  forProvider:
    # tar -czf - main.tf | base64 -w0. This main.tf has no agent, so it is refused.
    archive: H4sIAAAAAAACA+3KQQrCQAyF4Vl7ijAHkBSqPY6EOgWROpKZ4kK8u9WN4EJXisL/bV54L6PtDss6hE/S2bpt7zl7TtVV87hvfaNdp0E0fMFUqrlI8Jzrq793+5/yVPLkfZJYk7sN2cfN1qpFiafs+3K0PkU5XxYBAAAAAAAAAAAAAAAAAPBLrgvBn18AKAAA
    test: {timeout: 5m}
