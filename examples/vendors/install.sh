#!/usr/bin/env bash
# Usage: install.sh RUNNER-IMAGE COSIGN-KEY COSIGN-PUBLIC-KEY
# Starts the stand-in vendors with new keys, and sets up the Org shop to use them. Needs kubectl, jq, openssl, paddock.
set -euo pipefail
shopt -s inherit_errexit

image=$1 key=$2 public_key=$3
here=$(dirname "${BASH_SOURCE[0]}")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

apply_created() { kubectl create "$@" --dry-run=client --output yaml | kubectl apply --filename -; }
quoted() { jq --raw-input --slurp . "$1"; }

mkdir "$scratch/keys"
for name in client-secret refresh-token signing-key; do printf %s "$(openssl rand -hex 20)" >"$scratch/keys/$name"; done
openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 30 -subj /CN=vendors \
  -addext subjectAltName=DNS:books.vendors.svc,DNS:identity.vendors.svc -keyout "$scratch/tls.key" -out "$scratch/tls.crt"

apply_created namespace vendors
kubectl --namespace vendors delete pod vendors --ignore-not-found
apply_created --namespace vendors configmap code --from-file "main.py=$here/servers.py"
apply_created --namespace vendors secret generic keys --from-file "$scratch/keys,$scratch/tls.crt,$scratch/tls.key"
kubectl --namespace vendors wait --for=create serviceaccount/default
sed "s|IMAGE|$image|" "$here/servers.yaml" | kubectl --namespace vendors apply --filename -

org=$(<"$here/org.yaml")
org=${org//PUBLIC_KEY/"$(quoted "$public_key")"}
org=${org//CA_BUNDLE/"$(quoted "$scratch/tls.crt")"}
org=${org//PRIVATE_RANGES/"$(kubectl --namespace vendors get services --output json | jq -c '[.items[].spec.clusterIP + "/32"]')"}
# A cluster may still hold the records of an earlier shop.
printf '%s\n  adoptData: true\n' "$org" >"$scratch/org.yaml"
cp "$here/manifest.yaml" "$scratch"
paddock manifest sign "$scratch/manifest.yaml" --key "$key" --org-file "$scratch/org.yaml" --image "$image"
kubectl apply --filename "$scratch/org.yaml,$scratch/manifest.yaml"
apply_created --namespace org-shop secret generic vendors --from-file "$scratch/keys"

kubectl --namespace vendors wait --for=condition=Ready --timeout=90s pod/vendors
kubectl --namespace org-shop wait --for=condition=Ready --timeout=60s org/shop runnermanifest/bookkeeper
