# A Prometheus rule file. The chart wraps it in a PrometheusRule; docs/monitoring.md says what to do about each alert.
groups:
  - name: paddock
    rules:
      - alert: PaddockDown
        expr: absent(paddock_active == 1)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No Paddock operator is active, so nothing runs.
      - alert: PaddockLedgerStalled
        expr: max(paddock_ledger_write_wait_seconds) > 10
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: The ledger can't be written, so nothing runs.
      # Artifacts are refused once less is left than a fifth of the volume or 1 GiB, whichever is smaller.
      - alert: PaddockVolumeFilling
        expr: min(paddock_volume_available_bytes / paddock_volume_size_bytes) < 0.25
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of the operator's volume is free."
      - alert: PaddockOrgStorageFilling
        expr: max by (org) (paddock_org_storage_bytes / paddock_org_storage_limit_bytes) > 0.9
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Org {{ $labels.org }} has used {{ $value | humanizePercentage }} of its storage."
      - alert: PaddockOrgUnhealthy
        expr: min by (org, condition) (paddock_org_condition) == 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "The condition {{ $labels.condition }} of Org {{ $labels.org }} is false."
      - alert: PaddockManifestExpiring
        expr: >-
          min by (org, manifest) (paddock_manifest_expiry_timestamp_seconds) - time() > 0
          and on (org, manifest) paddock_manifest_condition{condition="Expiring"} == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Manifest {{ $labels.manifest }} of Org {{ $labels.org }} expires in {{ $value | humanizeDuration }}."
      - alert: PaddockManifestNotReady
        expr: min by (org, manifest) (paddock_manifest_condition{condition="Ready"}) == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Manifest {{ $labels.manifest }} of Org {{ $labels.org }} starts no runs."
      - alert: PaddockPoolStarved
        expr: max by (org, manifest) (paddock_pool_ready_pods) == 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Manifest {{ $labels.manifest }} of Org {{ $labels.org }} has no warm pod."
      - alert: PaddockApprovalsWaiting
        expr: max by (org) (paddock_approval_longest_wait_seconds) > 900
        labels: {severity: warning}
        annotations:
          summary: "An operation of Org {{ $labels.org }} has waited {{ $value | humanizeDuration }} for approval."
      - alert: PaddockDeadLetters
        expr: max by (org) (paddock_dead_letters) > 0
        labels: {severity: warning}
        annotations:
          summary: "Org {{ $labels.org }} has dead letters: {{ $value }}."
