# The stand-in vendors. install.sh fills in the image, which only needs Python, and makes the ConfigMap and the Secret.
apiVersion: v1
kind: Pod
metadata:
  name: vendors
  labels: {app: vendors}
spec:
  automountServiceAccountToken: false
  securityContext: {runAsNonRoot: true, runAsUser: 65532, seccompProfile: {type: RuntimeDefault}}
  containers:
    - name: python
      image: IMAGE
      command: [/runtime/bin/python, -B, /code/main.py]
      securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
      startupProbe: {tcpSocket: {port: 8443}, periodSeconds: 1, failureThreshold: 120}
      volumeMounts:
        - {name: code, mountPath: /code}
        - {name: keys, mountPath: /keys}
  volumes:
    - {name: code, configMap: {name: code}}
    - {name: keys, secret: {secretName: keys}}
---
apiVersion: v1
kind: Service
metadata: {name: books}
spec:
  selector: {app: vendors}
  ports: [{name: https, port: 443, targetPort: 8443}]
---
apiVersion: v1
kind: Service
metadata: {name: identity}
spec:
  selector: {app: vendors}
  ports: [{name: https, port: 443, targetPort: 8443}]
