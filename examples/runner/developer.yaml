# Python with your own packages, git and Node.js. First put the packages beside this file:
#   "$PADDOCK_RUNNER_FROM/bin/python" -m pip install --no-compile --target site -r requirements.txt
name: developer
operations: [artifact_read, artifact_write, artifact_list, exec_argv]
executables:
  - name: python
    pythonPackages: site
  - git
  - node
