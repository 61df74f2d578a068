#!/usr/bin/env bash
# stores.sh start|stop postgres|s3: that server, in the node's network, where only the cluster reaches it.
# stores.sh remove: stops both, and deletes their data.
# stores.sh values: makes their Secrets, and prints the chart's values for them.
# Their data is part of the cluster's state.
set -euo pipefail
here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
source "$here/env.sh"
source "$here/../../dev/detach.sh"
state=$LOCAL_CLUSTER_HOME/state
declare -A ports=([postgres]=5432 [s3]=8333) programs=([postgres]=postgres [s3]=weed)
endpoint=http://$LOCAL_CLUSTER_NODE_IP:${ports[s3]}
[[ -s $state/store-secret ]] || openssl rand -hex 16 >"$state/store-secret"
STORE_SECRET=$(<"$state/store-secret")
export STORE_SECRET

bucket() {
  on_node curl --fail --silent --noproxy '*' --max-time 10 --aws-sigv4 aws:amz:us-east-1:s3 --user "paddock:$STORE_SECRET" \
    --header 'x-amz-content-sha256: UNSIGNED-PAYLOAD' "$@" "$endpoint/paddock" >/dev/null
}

answers() {
  if [[ $1 == s3 ]]; then
    bucket --head || bucket --request PUT
  else
    on_node "$PADDOCK_SERVERS/bin/pg_isready" --quiet --host "$LOCAL_CLUSTER_NODE_IP" --username paddock
  fi
}

start() {
  local deadline=$((SECONDS + 90))
  if ! is_detached "$state/$1.pid" "${programs[$1]}"; then
    detach "$state/logs/$1.log" nsenter --net --target "$(<"$state/node.pid")" \
      bash "$here/../../dev/serve.sh" "$1" "$state/$1" "$LOCAL_CLUSTER_NODE_IP" "${ports[$1]}"
    echo $! >"$state/$1.pid"
  fi
  until answers "$1"; do
    ((SECONDS < deadline)) || { tail "$state/logs/$1.log" >&2 && exit 1; }
    sleep 0.3
  done
}

# As a crash would: PostgreSQL skips its checkpoint, and neither says goodbye to a client.
stop() {
  if is_detached "$state/$1.pid" "${programs[$1]}"; then
    kill -QUIT "$(<"$state/$1.pid")"
    timeout 60 tail --pid="$(<"$state/$1.pid")" -s 0.1 -f /dev/null
  fi
  rm -f "$state/$1.pid"
}

values() {
  kubectl apply --filename - >&2 <<END
{apiVersion: v1, kind: Namespace, metadata: {name: paddock-system}}
---
{apiVersion: v1, kind: Secret, metadata: {name: postgres, namespace: paddock-system},
  stringData: {username: paddock, password: "$STORE_SECRET"}}
---
{apiVersion: v1, kind: Secret, metadata: {name: s3, namespace: paddock-system},
  stringData: {accessKeyId: paddock, secretAccessKey: "$STORE_SECRET"}}
END
  echo "{\"replicas\": 2, \"postgres\": {\"url\": \"jdbc:postgresql://$LOCAL_CLUSTER_NODE_IP/paddock\", \"secretName\": \"postgres\"}," \
    "\"s3\": {\"endpoint\": \"$endpoint\", \"bucket\": \"paddock\", \"secretName\": \"s3\"}}"
}

case $1 in
  start) start "$2" ;;
  stop) stop "$2" ;;
  remove) stop postgres && stop s3 && rm -rf "$state"/{postgres,s3} ;;
  values) values ;;
  *) echo "stores.sh: no command named $1" >&2 && exit 2 ;;
esac
