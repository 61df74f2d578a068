# A query by the agent itself, and a look-up by a script. Neither sees a key, and both get masked answers.
apiVersion: paddock.dev/v1alpha1
kind: SandboxRun
metadata:
  name: look-up
  namespace: org-shop
spec:
  runnerManifest: bookkeeper
  inputs:
    - path: scripts/check.py
      text: |
        import os, urllib.request

        token = os.read(3, 1024).decode().strip()
        url = os.environ["PADDOCK_PROXY"] + "/jumio_lookup/checks/4711"
        request = urllib.request.Request(url, headers={"Authorization": "Bearer " + token})
        print(urllib.request.urlopen(request).read().decode())
  operations:
    - op: http_request
      args: {profile: quickbooks_query, path: /query, query: {q: select * from Invoice}}
    - op: exec_argv
      args: {argv: [python, scripts/check.py], network: proxy-only, tools: [jumio_lookup]}
