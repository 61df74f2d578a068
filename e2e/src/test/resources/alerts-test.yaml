# For "promtool test rules". Each alert has a series that raises it, and a neighbour or a moment that doesn't.
rule_files: [../../../../helm/paddock/files/monitoring/alerts.yaml]
tests:
  - name: only a standby is left
    interval: 1m
    input_series:
      - {series: 'paddock_active{instance="a"}', values: 1x10 stale}
      - {series: 'paddock_active{instance="b"}', values: 0x30}
    alert_rule_test:
      - {eval_time: 14m, alertname: PaddockDown}
      - eval_time: 17m
        alertname: PaddockDown
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: "No Paddock operator is active, so nothing runs."}
  - name: ledger and storage
    interval: 1m
    input_series:
      - {series: paddock_ledger_write_wait_seconds, values: 0.002x3 12 0.002x4 30+60x20}
      - {series: paddock_volume_size_bytes, values: 100x40}
      - {series: paddock_volume_available_bytes, values: 30x20 20x20}
      - {series: 'paddock_org_storage_bytes{org="full"}', values: 95x40}
      - {series: 'paddock_org_storage_bytes{org="well"}', values: 95x40}
      - {series: 'paddock_org_storage_limit_bytes{org="full"}', values: 100x40}
      - {series: 'paddock_org_storage_limit_bytes{org="well"}', values: 200x40}
    alert_rule_test:
      - {eval_time: 5m, alertname: PaddockLedgerStalled}
      - eval_time: 12m
        alertname: PaddockLedgerStalled
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: "The ledger can't be written, so nothing runs."}
      - {eval_time: 20m, alertname: PaddockVolumeFilling}
      - eval_time: 40m
        alertname: PaddockVolumeFilling
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: "20% of the operator's volume is free."}
      - eval_time: 20m
        alertname: PaddockOrgStorageFilling
        exp_alerts:
          - exp_labels: {severity: warning, org: full}
            exp_annotations: {summary: Org full has used 95% of its storage.}
  - name: orgs and manifests
    interval: 1m
    input_series:
      - {series: 'paddock_org_condition{org="a", condition="Ready"}', values: 1x20}
      - {series: 'paddock_org_condition{org="a", condition="AdmissionEnforced"}', values: 0x20}
      - {series: 'paddock_manifest_expiry_timestamp_seconds{org="a", manifest="due"}', values: 87000x20}
      - {series: 'paddock_manifest_expiry_timestamp_seconds{org="a", manifest="fresh"}', values: 87000x20}
      - {series: 'paddock_manifest_expiry_timestamp_seconds{org="a", manifest="over"}', values: 60x20}
      - {series: 'paddock_manifest_condition{org="a", manifest="due", condition="Expiring"}', values: 1x20}
      - {series: 'paddock_manifest_condition{org="a", manifest="fresh", condition="Expiring"}', values: 0x20}
      - {series: 'paddock_manifest_condition{org="a", manifest="over", condition="Expiring"}', values: 1x20}
      - {series: 'paddock_manifest_condition{org="a", manifest="due", condition="Ready"}', values: 1x20}
      - {series: 'paddock_manifest_condition{org="a", manifest="over", condition="Ready"}', values: 1 0x19}
      - {series: 'paddock_pool_ready_pods{org="a", manifest="due"}', values: 0x5 1 0x14}
      - {series: 'paddock_pool_ready_pods{org="a", manifest="fresh"}', values: 0x20}
    alert_rule_test:
      - eval_time: 12m
        alertname: PaddockOrgUnhealthy
        exp_alerts:
          - exp_labels: {severity: warning, org: a, condition: AdmissionEnforced}
            exp_annotations: {summary: The condition AdmissionEnforced of Org a is false.}
      - eval_time: 10m
        alertname: PaddockManifestExpiring
        exp_alerts:
          - exp_labels: {severity: warning, org: a, manifest: due}
            exp_annotations: {summary: Manifest due of Org a expires in 1d 0h 0m 0s.}
      - eval_time: 10m
        alertname: PaddockManifestNotReady
        exp_alerts:
          - exp_labels: {severity: warning, org: a, manifest: over}
            exp_annotations: {summary: Manifest over of Org a starts no runs.}
      - eval_time: 12m
        alertname: PaddockPoolStarved
        exp_alerts:
          - exp_labels: {severity: warning, org: a, manifest: fresh}
            exp_annotations: {summary: Manifest fresh of Org a has no warm pod.}
  - name: what waits for a person
    interval: 1m
    input_series:
      - {series: 'paddock_approval_longest_wait_seconds{org="a"}', values: 0+60x20}
      - {series: 'paddock_dead_letters{org="a"}', values: 0x5 2x15}
      - {series: 'paddock_dead_letters{org="b"}', values: 0x20}
    alert_rule_test:
      - {eval_time: 14m, alertname: PaddockApprovalsWaiting}
      - eval_time: 16m
        alertname: PaddockApprovalsWaiting
        exp_alerts:
          - exp_labels: {severity: warning, org: a}
            exp_annotations: {summary: An operation of Org a has waited 16m 0s for approval.}
      - eval_time: 10m
        alertname: PaddockDeadLetters
        exp_alerts:
          - exp_labels: {severity: warning, org: a}
            exp_annotations: {summary: "Org a has dead letters: 2."}
