#!/usr/bin/env bash
# serve.sh postgres|s3 FOLDER ADDRESS PORT: runs a real server for development and tests, until it is signalled.
# PADDOCK_SERVERS is a conda prefix with PostgreSQL and SeaweedFS. STORE_SECRET is the password of the roles paddock
# and admin, and the secret of the S3 key paddock. A folder that was used before keeps its data.
set -euo pipefail
kind=$1 folder=$2 address=$3 port=$4
PATH=$PADDOCK_SERVERS/bin:$PATH
mkdir -p "$folder"
cd "$folder"

serve_postgres() {
  local as_user=()
  # PostgreSQL refuses to run as root.
  if ((EUID == 0)); then as_user=(unshare --map-user=nobody --map-group=65534); fi
  if [[ ! -d data ]]; then
    rm -rf draft
    "${as_user[@]}" initdb --no-sync --username=admin --pwfile=/dev/stdin --auth=scram-sha-256 --encoding=UTF8 \
      --locale=C draft <<<"$STORE_SECRET"
    printf '%s\n' "create role paddock login password '$STORE_SECRET'" 'create database paddock owner paddock' |
      "${as_user[@]}" postgres --single -F -D draft postgres
    echo 'host all all all scram-sha-256' >draft/pg_hba.conf
    mv draft data
  fi
  exec "${as_user[@]}" postgres -D data -h "$address" -p "$port" -k ''
}

# Its other parts take the next three ports, and each port plus 10000, on loopback.
serve_s3() {
  local inside=127.0.0.1
  if [[ $address == 127.* ]]; then inside=$address; fi
  AWS_ACCESS_KEY_ID=paddock AWS_SECRET_ACCESS_KEY=$STORE_SECRET exec weed server -dir=. -ip="$inside" -ip.bind="$inside" \
    -s3 -s3.ip.bind="$address" -s3.port="$port" -s3.port.iceberg=0 -master.port=$((port + 1)) \
    -volume.port=$((port + 2)) -filer.port=$((port + 3)) -master.telemetry=false -master.volumeSizeLimitMB=64 \
    -volume.max=0 -volume.preStopSeconds=0
}

case $kind in
  postgres) serve_postgres ;;
  s3) serve_s3 ;;
  *) echo "serve.sh: no server named $kind" >&2 && exit 2 ;;
esac
