# shellcheck shell=bash
# A real one-node Kubernetes in Linux namespaces of its own. One serves every checkout on the machine.

cluster_title="Starting Kubernetes in its own namespaces"

cluster_check() {
  local program missing=()
  if ((EUID != 0)) || ! type -P apt-get >/dev/null; then
    fail "no way to a cluster: set PADDOCK_KUBECONFIG and PADDOCK_REGISTRY, or start Docker, or run as root on Debian 12"
  fi
  for program in curl openssl python3 ip ss unshare nsenter; do
    PATH=$PATH:/usr/sbin:/sbin type -P "$program" >/dev/null || missing+=("$program")
  done
  ((${#missing[@]} == 0)) ||
    fail "the local cluster lacks ${missing[*]}: apt-get install curl openssl python3 iproute2 util-linux"
}

cluster_env() {
  source e2e/cluster/local/env.sh
  export PADDOCK_REGISTRY=$LOCAL_CLUSTER_REGISTRY PADDOCK_URL=https://localhost:$LOCAL_CLUSTER_PUBLISHED_PORT
  chart_values=(--set api.service.type=NodePort --set "api.service.nodePort=$LOCAL_CLUSTER_NODE_PORT")
}

cluster_up() {
  cluster_env
  cluster_is_live || bash e2e/cluster/local/up.sh
}

# A cluster whose start was cut short, or whose node has died, is replaced. A busy one gets time to answer.
cluster_is_live() {
  local state=$LOCAL_CLUSTER_HOME/state deadline=$((SECONDS + 60))
  [[ -f $state/complete ]] && is_detached "$state/node.pid" node.sh || return 1
  until kubectl get --raw /readyz --request-timeout=10s; do
    ((SECONDS < deadline)) || return 1
    sleep 1
  done
}

cluster_expose() { :; } # the node has forwarded the port since it started

cluster_down() { bash e2e/cluster/local/down.sh; }
