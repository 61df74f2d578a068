"""An agent loop on Paddock's HTTP API: open a run, send what the model asks for, show it the result, close the run."""

import json
import os
import ssl
import time
import urllib.error
import urllib.request
import uuid
from pathlib import Path

RUNS = f"{os.environ['PADDOCK_URL']}/v1/orgs/{os.environ['PADDOCK_ORG']}/runs"
TLS = ssl.create_default_context(cafile=os.environ["PADDOCK_CA"])


def post(path, body):
    """Every request here is safe to repeat, so one that meets an outage or a rate limit is sent again."""
    for _ in range(60):
        token = Path(os.environ["PADDOCK_TOKEN_FILE"]).read_text().strip()  # the kubelet replaces it
        headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
        try:
            request = urllib.request.Request(RUNS + path, json.dumps(body).encode(), headers)
            with urllib.request.urlopen(request, context=TLS) as answer:
                return json.load(answer)
        except urllib.error.HTTPError as error:
            cause = error.read().decode()
            if error.code != 429 and error.code < 500:
                break
        except OSError as error:
            cause = error
        time.sleep(1)
    raise SystemExit(f"POST {RUNS}{path}: {cause}")


def model():
    """Stands in for a language model: it yields an operation, and is sent the result."""
    yield "artifact_write", {"path": "tmp/orders.csv", "content": "Ada,120\nGrace,70\nAda,30\n"}
    result = yield "exec_argv", {"argv": ["awk", "-F,", "{t[$1] += $2} END {for (n in t) print n, t[n]}", "tmp/orders.csv"]}
    if result["status"] == "denied" and "python" in result["message"]:
        yield "exec_argv", {"argv": ["python", "-"], "stdin": """
import collections, csv, json
totals = collections.Counter()
for name, amount in csv.reader(open("tmp/orders.csv")):
    totals[name] += int(amount)
print(json.dumps(totals))
"""}


spec = {"runnerManifest": "toolbox", "sandboxModes": ["workspace-write"], "interactive": True}
run = post("", spec | {"idempotencyKey": str(uuid.uuid4())})["metadata"]["name"]
try:
    steps, result = model(), None
    while True:
        op, args = steps.send(result)
        # The id makes a repeated request return the first one's result. wait=true also waits for an approval.
        result = post(f"/{run}/operations?wait=true", {"id": str(uuid.uuid4()), "op": op, "args": args})
        print(op, result.get("reason", result["status"]), result.get("stdout", "").strip())
except StopIteration:
    pass
finally:
    print(run, post(f"/{run}/close", {})["status"]["phase"])
