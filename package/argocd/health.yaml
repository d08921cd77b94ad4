# Argo CD's health check for the kinds of coder.com. Add it to Argo CD's settings:
#   kubectl -n argocd patch configmap argocd-cm --type merge --patch-file package/argocd/health.yaml
data:
  resource.customizations.health.coder.com_CoderControlPlane: &health |
    local status = obj.status or {}
    local generation = obj.metadata.generation or 0

    local conditions = {}
    for _, c in ipairs(status.conditions or {}) do
      conditions[c.type] = c
    end
    local synced, valid, ready = conditions.Synced or {}, conditions.SpecValid or {}, conditions.Ready or {}

    local function behind(observed)
      return observed ~= nil and observed < generation
    end

    -- The function states the cause of its phase. Where it knows of none, Ready names what Crossplane waits for.
    local function cause()
      if status.reason ~= nil then
        return status.message or status.reason
      end
      if ready.status ~= nil and ready.status ~= "True" then
        return ready.message or ready.reason
      end
      return "Waiting for Crossplane to report."
    end

    local unseen = {status = "Progressing", message = "Waiting for Crossplane to see the latest edit."}

    -- Crossplane writes the status only after a pass that succeeds, so first come the cases in which it is out of date.
    if synced.reason == "ReconcilePaused" then
      return {status = "Suspended", message = synced.message}
    end
    if behind(synced.observedGeneration) then
      return unseen
    end

    -- A refused edit leaves Ready and the phase as they were, and a claim stays Synced.
    if valid.status == "False" then
      return {status = "Degraded", message = valid.message}
    end
    if synced.status == "False" then
      return {status = "Degraded", message = synced.message}
    end
    if status.applyError ~= nil then
      return {status = "Degraded", message = status.applyError}
    end
    if valid.reason == "FatalError" then
      return {status = "Degraded", message = valid.message}
    end

    -- The composite of a claim has the claim's status, and so that one's generation.
    local claimed = (obj.spec or {}).claimRef ~= nil
    if not claimed and behind(status.observedGeneration) then
      return unseen
    end

    -- The status is current, so the function's verdict stands.
    if status.phase == "Suspended" or status.phase == "Degraded" then
      return {status = status.phase, message = cause()}
    end
    if status.phase == "Ready" and ready.status == "True" then
      return {status = "Healthy", message = status.accessURL}
    end
    return {status = "Progressing", message = cause()}
  resource.customizations.health.coder.com_CoderControlPlaneClaim: *health
  resource.customizations.health.coder.com_XCoderControlPlane: *health
  resource.customizations.health.coder.com_WorkspaceProxy: *health
  resource.customizations.health.coder.com_WorkspaceProxyClaim: *health
  resource.customizations.health.coder.com_XWorkspaceProxy: *health
  resource.customizations.health.coder.com_CoderProvisioner: *health
  resource.customizations.health.coder.com_CoderProvisionerClaim: *health
  resource.customizations.health.coder.com_XCoderProvisioner: *health
  resource.customizations.health.coder.com_CoderWorkspaceAccess: *health
