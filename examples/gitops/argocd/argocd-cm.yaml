# Health for Paddock's resources. Merge the data into your own argocd-cm.
apiVersion: v1
kind: ConfigMap
metadata:
  name: argocd-cm
  namespace: argocd
  labels: {app.kubernetes.io/part-of: argocd}
data:
  resource.customizations: |
    "paddock.dev/*":
      health.lua: |
        if obj.status == nil or obj.status.observedGeneration ~= obj.metadata.generation then
          return {status = "Progressing", message = "the operator has not seen this yet"}
        end
        local ready = {}
        for _, condition in ipairs(obj.status.conditions or {}) do
          if condition.type == "Ready" then
            ready = condition
          end
        end
        local phase = obj.status.phase
        if ready.reason == "OrgSuspended" and phase == nil or phase == "AwaitingApproval" then
          return {status = "Suspended", message = ready.message}
        end
        if phase == "Pending" or phase == "Running" or obj.kind == "RunnerManifest" and ready.reason == "OrgNotReady" then
          return {status = "Progressing", message = ready.message}
        end
        if ready.status ~= "True" then
          return {status = "Degraded", message = ready.message}
        end
        if obj.kind == "Org" then
          for _, condition in ipairs(obj.status.conditions) do
            if condition.status ~= "True" then
              return {status = "Degraded", message = condition.message}
            end
          end
        end
        return {status = "Healthy", message = ready.message}
