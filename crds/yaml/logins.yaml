# Generated from the Java types by CrdDriftTest. Do not edit.
apiVersion: "apiextensions.k8s.io/v1"
kind: "CustomResourceDefinition"
metadata:
  name: "logins.paddock.dev"
  annotations:
    helm.sh/resource-policy: "keep"
spec:
  group: "paddock.dev"
  names:
    kind: "Login"
    plural: "logins"
    singular: "login"
  scope: "Cluster"
  versions:
  - additionalPrinterColumns:
    - jsonPath: ".spec.username"
      name: "User"
      priority: 0
      type: "string"
    name: "v1alpha1"
    schema:
      openAPIV3Schema:
        description: "Internal. The CLI's proof of who its user is, named after the SHA-256 of a secret. It is deleted on first use."
        properties:
          spec:
            properties:
              extra:
                additionalProperties:
                  items:
                    type: "string"
                  type: "array"
                description: "What else the authenticator said of the creator."
                type: "object"
              groups:
                description: "The creator's groups."
                items:
                  type: "string"
                type: "array"
              operatorNamespace:
                default: "paddock-system"
                description: "Where the operator runs. Left out, it is filled in, which is how the CLI finds the API."
                maxLength: 63
                type: "string"
              uid:
                description: "The creator's UID."
                type: "string"
              username:
                description: "The creator's user name."
                type: "string"
            required:
            - "username"
            type: "object"
            description: "What is asked for."
          status:
            type: "object"
            description: "What the operator has seen. Only the operator writes it."
        type: "object"
        required:
        - "spec"
    served: true
    storage: true
