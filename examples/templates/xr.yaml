# A Coder where the administrator can create a workspace. Apply it together with namespaces.yaml.
# Ready waits for the template's import, which downloads two Terraform providers. status.adminUsers
# names the Secret with the first password.
#
# Workspaces have a namespace of their own, so that their homes don't go with Coder's.
apiVersion: coder.com/v1alpha1
kind: CoderWorkspaceAccess
metadata:
  name: coder
  namespace: coder-workspaces
spec:
  controlPlaneRef: {name: coder, namespace: coder}
---
apiVersion: coder.com/v1alpha1
kind: CoderControlPlane
metadata:
  name: coder
  namespace: coder
spec:
  bootstrap:
    adminUsers:
      - username: admin
        email: admin@example.com
  templates:
    - name: pod
      displayName: Kubernetes pod
      description: A pod whose home folder outlasts a stop.
      icon: /icon/k8s.png
      defaultTTL: 8h
      variables:
        - name: namespace
          value: coder-workspaces
      files:
        main.tf: |
          terraform {
            required_providers {
              coder      = { source = "coder/coder", version = "~> 2.13" }
              kubernetes = { source = "hashicorp/kubernetes", version = "~> 2.38" }
            }
          }

          # With no settings, it acts as the ServiceAccount of the pod that runs Terraform.
          provider "kubernetes" {}

          variable "namespace" {
            description = "Where new workspaces run. Each stays in the namespace that has its home."
            type        = string
          }

          variable "image" {
            description = "It needs sh, curl or wget, and a user 1000 whose home is /home/coder."
            type        = string
            default     = "codercom/enterprise-base:ubuntu"
          }

          data "coder_provisioner" "this" {}
          data "coder_workspace" "this" {}
          data "coder_workspace_owner" "this" {}

          locals {
            # A workspace can be renamed, so its objects go by its ID.
            name = "workspace-${data.coder_workspace.this.id}"
            # Coder's usual labels. A backup tool can select the volumes by them.
            labels = {
              "com.coder.resource"       = "true"
              "com.coder.workspace.id"   = data.coder_workspace.this.id
              "com.coder.workspace.name" = data.coder_workspace.this.name
              "com.coder.user.id"        = data.coder_workspace_owner.this.id
              "com.coder.user.username"  = data.coder_workspace_owner.this.name
            }
          }

          resource "coder_agent" "dev" {
            os   = "linux"
            arch = data.coder_provisioner.this.arch
          }

          resource "kubernetes_persistent_volume_claim_v1" "home" {
            # Many storage classes bind a volume only once a pod uses it.
            wait_until_bound = false
            metadata {
              name      = local.name
              namespace = var.namespace
              labels    = local.labels
            }
            spec {
              access_modes = ["ReadWriteOnce"]
              resources {
                requests = { storage = "10Gi" }
              }
            }
            # Terraform would make these changes by replacing the volume with an empty one.
            lifecycle {
              ignore_changes = [spec, metadata[0].namespace]
            }
          }

          # Terraform would wait for a bare pod, and lose track of one that never starts.
          resource "kubernetes_deployment_v1" "dev" {
            count            = data.coder_workspace.this.start_count
            wait_for_rollout = false
            metadata {
              name      = local.name
              namespace = kubernetes_persistent_volume_claim_v1.home.metadata[0].namespace
              labels    = local.labels
            }
            spec {
              strategy {
                type = "Recreate"
              }
              selector {
                match_labels = { workspace = local.name }
              }
              template {
                metadata {
                  labels = merge(local.labels, { workspace = local.name })
                }
                spec {
                  automount_service_account_token = false
                  enable_service_links            = false
                  node_selector                   = { "kubernetes.io/arch" = coder_agent.dev.arch }
                  security_context {
                    run_as_non_root = true
                    run_as_user     = 1000
                    fs_group        = 1000
                    seccomp_profile {
                      type = "RuntimeDefault"
                    }
                  }
                  container {
                    name    = "dev"
                    image   = var.image
                    command = ["sh", "-c", coder_agent.dev.init_script]
                    env {
                      name  = "CODER_AGENT_TOKEN"
                      value = coder_agent.dev.token
                    }
                    resources {
                      requests = { cpu = "250m", memory = "1Gi" }
                      limits   = { memory = "4Gi" }
                    }
                    security_context {
                      allow_privilege_escalation = false
                      run_as_non_root            = true
                      capabilities {
                        drop = ["ALL"]
                      }
                    }
                    volume_mount {
                      name       = "home"
                      mount_path = "/home/coder"
                    }
                  }
                  volume {
                    name = "home"
                    persistent_volume_claim {
                      claim_name = kubernetes_persistent_volume_claim_v1.home.metadata[0].name
                    }
                  }
                }
              }
            }
          }
