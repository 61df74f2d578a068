{{- define "paddock.viewing" -}}
- apiGroups: [paddock.dev]
  resources: [orgs, runnermanifests, sandboxruns, capabilitygrants]
  verbs: [get, list, watch]
- apiGroups: ["", events.k8s.io]
  resources: [events]
  verbs: [get, list, watch]
{{- end -}}

# Bind these with a RoleBinding in an Org's namespace. They hold for kubectl and for the HTTP API alike.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  {{- include "paddock.clusterMetadata" (list $ "paddock-viewer") | nindent 2 }}
rules:
  {{- include "paddock.viewing" . | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  {{- include "paddock.clusterMetadata" (list $ "paddock-agent") | nindent 2 }}
rules:
  {{- include "paddock.viewing" . | nindent 2 }}
  - apiGroups: [paddock.dev]
    resources: [runnermanifests]
    verbs: [use]
  - apiGroups: [paddock.dev]
    resources: [sandboxruns]
    verbs: [create, patch, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  {{- include "paddock.clusterMetadata" (list $ "paddock-approver") | nindent 2 }}
rules:
  {{- include "paddock.viewing" . | nindent 2 }}
  # create and delete are for standing grants.
  - apiGroups: [paddock.dev]
    resources: [capabilitygrants]
    verbs: [approve, patch, update, create, delete]
