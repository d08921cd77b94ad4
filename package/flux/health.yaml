# Flux's health checks for the kinds of coder.com. Add them to each Kustomization that applies one:
#   kubectl -n flux-system patch kustomization NAME --type merge --patch-file package/flux/health.yaml
spec:
  healthCheckExprs:
    - apiVersion: coder.com/v1alpha1
      kind: CoderControlPlane
      # A refused spec leaves Ready and the phase as they were, and a claim stays Synced.
      failed: &failed >-
        has(status.phase) && status.phase == 'Degraded' ||
        has(status.conditions) && status.conditions.exists(c,
          c.type == 'Synced' && c.reason == 'ReconcileError' || c.type == 'SpecValid' && c.status != 'True')
      current: &current >-
        has(status.phase) && has(status.observedGeneration) && (status.phase == 'Suspended' ||
          status.phase == 'Ready' && status.conditions.exists(c, c.type == 'Ready' && c.status == 'True'))
    - {apiVersion: coder.com/v1alpha1, kind: CoderControlPlaneClaim, failed: *failed, current: *current}
    - {apiVersion: coder.com/v1alpha1, kind: WorkspaceProxy, failed: *failed, current: *current}
    - {apiVersion: coder.com/v1alpha1, kind: WorkspaceProxyClaim, failed: *failed, current: *current}
    - {apiVersion: coder.com/v1alpha1, kind: CoderProvisioner, failed: *failed, current: *current}
    - {apiVersion: coder.com/v1alpha1, kind: CoderProvisionerClaim, failed: *failed, current: *current}
    - {apiVersion: coder.com/v1alpha1, kind: CoderWorkspaceAccess, failed: *failed, current: *current}
