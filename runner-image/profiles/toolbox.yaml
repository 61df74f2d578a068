# Python with its standard library, jq, and a few small tools.
name: toolbox
operations: [artifact_read, artifact_write, artifact_list, exec_argv, http_request]
executables: [python, jq, cat, echo, env, ls, sleep, "true", wc]
