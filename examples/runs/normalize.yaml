# Cleans up a CSV with Python. What the script leaves in outputs/ is kept as an artifact.
apiVersion: paddock.dev/v1alpha1
kind: SandboxRun
metadata:
  name: normalize
  namespace: org-acme
spec:
  runnerManifest: toolbox
  sandboxModes: [workspace-write]
  inputs:
    - path: inputs/customer.csv
      text: |
        name,email
          ada lovelace ,ADA@Example.com
        GRACE  HOPPER, grace@example.com
        Ada Lovelace,ada@example.com
    - path: scripts/normalize.py
      text: |
        import csv, json, sys

        with open(sys.argv[1], newline="") as source:
            rows = list(csv.DictReader(source))
        names = {row["email"].strip().lower(): " ".join(row["name"].split()).title() for row in rows}
        with open("outputs/result.json", "w") as result:
            json.dump([{"name": name, "email": email} for email, name in names.items()], result)
        print(f"{len(rows)} rows, {len(names)} customers")
  operations:
    - op: exec_argv
      args:
        argv: [python, scripts/normalize.py, inputs/customer.csv]
    - op: exec_argv
      args:
        argv: [jq, --compact-output, ".[]", outputs/result.json]
