image:
  # Where the operator's image is, such as registry.example.com/paddock/operator. Required.
  repository: ""
  # sha256:…, as the push printed it. Without it the tag is the chart's appVersion.
  digest: ""
  # Names of Secrets in the release's namespace.
  pullSecrets: []

# More than one needs postgres and s3. One is active, and the others stand by.
replicas: 1

# Set both to keep the ledger in PostgreSQL and the artifacts in S3, in place of the volume.
postgres:
  # Such as jdbc:postgresql://db.example.com/paddock?sslmode=verify-full&sslrootcert=/etc/paddock/postgres/ca.crt
  url: ""
  # A Secret with username, password and, if the URL names it, ca.crt.
  secretName: ""
s3:
  # Such as https://s3.eu-west-1.amazonaws.com
  endpoint: ""
  region: us-east-1
  bucket: ""
  # A Secret with accessKeyId and secretAccessKey.
  secretName: ""

# The volume of the ledger and the artifacts. Uninstalling keeps it.
persistence:
  # Left out, the cluster's default class. "" means a volume that has no class.
  # storageClassName: fast
  # A PersistentVolume to bind to.
  volumeName: ""
  size: 20Gi

api:
  # Names and addresses for the API's certificate, besides the Service's own.
  hosts: []
  service:
    type: ClusterIP
    # nodePort: 30443
  tls:
    # A kubernetes.io/tls Secret in the release's namespace, to serve in place of the operator's own certificate.
    secretName: ""
  # With a host, an Ingress. Its controller must speak HTTPS to the Service, which some need an annotation for.
  ingress:
    host: ""
    className: ""
    # The certificate that the controller serves.
    secretName: ""
    annotations: {}
  # With a host, an HTTPRoute and a BackendTLSPolicy of Gateway API 1.4.
  route:
    host: ""
    parentRefs: []
    # A ConfigMap whose ca.crt signed api.tls.secretName, if no public CA did.
    caConfigMap: ""

# The cluster's own address ranges, if some look public. The gateway then treats them as private.
clusterRanges: []

# Revoked for every Org. A change takes effect without a restart.
revoked:
  manifestHashes: []
  runnerHashes: []

# The gateway's CA and the key that signs capabilities.
keys:
  # Change this to rotate them now, and with them the key that signs receipts.
  generation: 1
  # They rotate by themselves after this long.
  lifetime: 30d

# How long a stopping operator waits for requests to vendors, commands with network and browser steps.
drainSeconds: 25

monitoring:
  # These two need the Prometheus Operator's CRDs.
  serviceMonitor: false
  alerts: false
  # Labels for both, by which a Prometheus selects them.
  labels: {}
  # A ConfigMap that Grafana's sidecar loads.
  dashboard: false

logs:
  # json or text.
  format: json
  # warn, info or debug.
  level: info

tracing:
  # An OTLP/HTTP receiver, such as http://collector.monitoring:4318. Empty means no tracing.
  endpoint: ""
  # The share of new traces that is kept. A caller's trace keeps its own decision.
  ratio: 1
  # A Secret whose key "headers" holds NAME=VALUE,… for the receiver.
  secretName: ""

resources:
  requests: {cpu: 100m, memory: 512Mi}
  limits: {memory: 512Mi}

# The operator's user and group, which also owns the volume. null lets the cluster choose, as OpenShift must.
userId: 65532

nodeSelector: {}
tolerations: []
