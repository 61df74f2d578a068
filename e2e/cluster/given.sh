# shellcheck shell=bash
# The cluster that PADDOCK_KUBECONFIG names, with a registry that this machine can push to and its nodes can pull from.

cluster_title="Reaching the cluster of PADDOCK_KUBECONFIG"

cluster_check() {
  [[ -f $PADDOCK_KUBECONFIG ]] || fail "PADDOCK_KUBECONFIG is $PADDOCK_KUBECONFIG, which is not a file"
  [[ ${PADDOCK_REGISTRY:-} ]] ||
    fail "set PADDOCK_REGISTRY to a registry that this machine can push to and the cluster can pull from"
}

cluster_env() {
  export KUBECONFIG=$PADDOCK_KUBECONFIG PADDOCK_URL=https://localhost:${PADDOCK_PORT:-18444}
  chart_values=()
}

# ./dev makes the namespace paddock-dev before anything else, so without it a release there is someone's real one.
is_ours() { [[ $(kubectl get namespace paddock-dev --ignore-not-found --output name) ]]; }

cluster_up() {
  cluster_env
  kubectl version --request-timeout=20s
  if ! is_ours && helm status paddock --namespace paddock-system &>/dev/null; then
    fail "this cluster has a release paddock that ./dev did not install; name a cluster that is meant for development"
  fi
}

cluster_expose() {
  local deadline=$((SECONDS + 60))
  stop_detached "$work/forward.pid" forward.sh
  detach "$work/logs/forward.log" bash e2e/cluster/forward.sh "${PADDOCK_URL##*:}"
  echo $! >"$work/forward.pid"
  until grep -q '^Forwarding from' "$work/logs/forward.log"; do
    ((SECONDS < deadline)) || fail "could not forward $PADDOCK_URL (PADDOCK_PORT moves it): $(tail -n 2 "$work/logs/forward.log")"
    sleep 0.2
  done
}

# Leaves the CRDs and the volume, as any uninstall does.
cluster_down() {
  cluster_env
  stop_detached "$work/forward.pid" forward.sh
  kubectl version --request-timeout=20s
  is_ours || return 0
  if kubectl get customresourcedefinition orgs.paddock.dev; then kubectl delete org acme --ignore-not-found --timeout=120s; fi
  kubectl delete namespace org-acme --ignore-not-found --timeout=120s
  helm uninstall paddock --namespace paddock-system --ignore-not-found
  kubectl delete namespace paddock-dev --timeout=120s
}
