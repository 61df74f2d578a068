# The operator would make this namespace. It is here so that one "kubectl apply" of the folder works:
# the label lets the Org take it over.
apiVersion: v1
kind: Namespace
metadata:
  name: org-acme
  labels:
    paddock.dev/org: acme
