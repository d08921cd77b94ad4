# The smallest template that builds. It needs no Terraform provider, so it also imports offline.
apiVersion: coder.m.crossplane.io/v1alpha1
kind: Template
metadata:
  name: hello
spec:
  providerConfigRef: {kind: ProviderConfig, name: coder}
  forProvider:
    name: hello
    displayName: Hello
    defaultTTL: 8h
    variables:
      - {name: greeting, value: hello}
    files:
      main.tf: |
        variable "greeting" {
          type = string
        }

        resource "terraform_data" "workspace" {
          input = var.greeting
        }
