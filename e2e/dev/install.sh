# shellcheck shell=bash
# Puts what was built on a cluster: the images, the chart, and the Org acme with its manifest.

# A way to a cluster is a file in e2e/cluster that defines:
#   cluster_check   fails with a message if this way can't work here
#   cluster_up      makes sure that the cluster runs, and keeps one that does
#   cluster_env     exports KUBECONFIG, PADDOCK_REGISTRY and PADDOCK_URL, and fills chart_values
#   cluster_expose  makes PADDOCK_URL lead to the installed API
#   cluster_down    removes what ./dev made
choose_cluster() {
  if [[ ${PADDOCK_KUBECONFIG:-} ]]; then
    source e2e/cluster/given.sh
  elif timeout 10 docker info &>/dev/null; then
    source e2e/cluster/k3s.sh
  else
    source e2e/cluster/local.sh
  fi
}

install_paddock() {
  step "$cluster_title" cluster_up
  cluster_env
  write_env
  step "Pushing the operator and runner images" push_images
  if [[ ${store:-} == postgres ]]; then
    step "Starting PostgreSQL and S3" start_stores
    chart_values+=(--values "$work/stores.json")
  fi
  step "Installing the chart with Helm" install_chart
  step "Signing the manifest with cosign, for Org acme" install_acme
}

start_stores() {
  [[ ${LOCAL_CLUSTER_HOME:-} ]] ||
    fail "only the local cluster can reach servers on this machine; for another, set the chart's postgres and s3 values"
  bash e2e/cluster/local/stores.sh start postgres
  bash e2e/cluster/local/stores.sh start s3
  bash e2e/cluster/local/stores.sh values >"$work/stores.json"
}

write_env() {
  local name
  {
    for name in KUBECONFIG PADDOCK_{REGISTRY,URL,CA,SHELL,RUNNER_FROM,COSIGN2,SERVERS} ${PADDOCK_KUBECONFIG:+PADDOCK_KUBECONFIG}; do
      echo "export $name=${!name@Q}"
    done
    echo "export PATH=${dev_path@Q}:\"\$PATH\""
  } >"$work/env"
}

# shellcheck source=/dev/null
load_env() { source "$work/env"; }

push_images() {
  java -cp 'cli/target/paddock/lib/*' dev.paddock.image.OperatorImage operator/target/quarkus-app \
    "$PADDOCK_REGISTRY/paddock/operator" >"$work/operator-image" &
  paddock runner build toolbox --push "$PADDOCK_REGISTRY/paddock/toolbox" \
    --shell "$PADDOCK_SHELL" --from "$PADDOCK_RUNNER_FROM" >"$work/toolbox-image"
  wait $!
}

install_chart() {
  local image deadline=$((SECONDS + 300))
  image=$(<"$work/operator-image")
  ensure_keys
  helm upgrade --install paddock helm/paddock --namespace paddock-system --create-namespace --force-conflicts \
    --set "image.repository=$PADDOCK_REGISTRY/paddock/operator" --set "image.digest=${image#*@}" "${chart_values[@]}"
  kubectl --namespace paddock-system rollout status deployment/paddock --timeout=180s || {
    kubectl --namespace paddock-system get pods,persistentvolumeclaims
    kubectl --namespace paddock-system events --types=Warning | tail -n 10
    kubectl --namespace paddock-system logs deployment/paddock --tail=60
    return 1
  }
  if [[ ${store:-} == postgres ]]; then
    until [[ $(kubectl --namespace paddock-system get pods --selector paddock.dev/role=active --output name) ]]; do
      ((SECONDS < deadline)) || fail "no replica became active"
      sleep 0.5
    done
  fi
  kubectl --namespace paddock-system wait --for=create configmap/paddock-ca
  kubectl --namespace paddock-system get configmap paddock-ca --output 'jsonpath={.data.ca\.crt}' >"$PADDOCK_CA"
  cluster_expose
}

# The throwaway signing key lives in the cluster, so every checkout that uses the cluster signs with the same one.
ensure_keys() {
  local half
  if [[ ! $(kubectl --namespace paddock-dev get secret cosign --ignore-not-found --output name) ]]; then
    rm -f "$work"/cosign.{key,pub}
    cosign generate-key-pair --output-key-prefix "$work/cosign"
    kubectl create namespace paddock-dev --dry-run=client --output yaml | kubectl apply --filename -
    (cd "$work" && kubectl --namespace paddock-dev create secret generic cosign --from-file=cosign.{key,pub})
  fi
  for half in key pub; do
    kubectl --namespace paddock-dev get secret cosign --output "jsonpath={.data.cosign\.$half}" |
      base64 --decode | install -m 600 /dev/stdin "$work/cosign.$half"
  done
}

install_acme() {
  local org
  rm -rf "$work/acme"
  cp -r examples/acme "$work/acme"
  org=$(<examples/acme/org.yaml)
  # A given cluster keeps its volume through ./dev down, and with it the records of the last acme.
  printf '%s\n  adoptData: true\n' "${org/PUBLIC_KEY/"$(jq --raw-input --slurp . "$work/cosign.pub")"}" >"$work/acme/org.yaml"
  paddock manifest sign "$work/acme/toolbox.yaml" --key "$work/cosign.key" --valid-for 30d \
    --org-file "$work/acme/org.yaml" --image "$(<"$work/toolbox-image")"
  kubectl apply --filename "$work/acme"
  await_ready org/acme
  await_ready runnermanifest/toolbox
}

# An Org's limits cap its manifests' resources, so acme's are raised to the browser's.
install_browser() {
  local image limits
  image=$(paddock runner build browser --push "$PADDOCK_REGISTRY/paddock/browser" --shell "$PADDOCK_SHELL")
  cp examples/browser/browser.yaml "$work/acme"
  paddock manifest sign "$work/acme/browser.yaml" --key "$work/cosign.key" --valid-for 30d \
    --org-file "$work/acme/org.yaml" --image "$image"
  limits=$(kubectl create --dry-run=client --filename "$work/acme/browser.yaml" --output 'jsonpath={.spec.resources}')
  kubectl patch org acme --type merge --patch "{\"spec\": {\"limits\": $limits}}"
  kubectl apply --filename "$work/acme/browser.yaml"
  await_ready runnermanifest/browser
}

await_ready() {
  kubectl --namespace org-acme wait --for=condition=Ready --timeout=60s "$1" || {
    kubectl --namespace org-acme describe "$1"
    return 1
  }
}

# Keeps what explains a failed test, since the cluster is about to go.
save_cluster_logs() {
  kubectl --namespace paddock-system logs deployment/paddock --request-timeout=20s &>"$work/logs/operator.log" || true
  kubectl get events --all-namespaces --request-timeout=20s &>"$work/logs/events.log" || true
}
