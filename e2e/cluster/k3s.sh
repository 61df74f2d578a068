# shellcheck shell=bash
# k3s and a registry in Docker. K3sCluster starts them through Testcontainers, and they last as long as its JVM.

cluster_title="Starting k3s in Docker"
k3s=$cache/k3s

cluster_check() { :; } # Docker has answered already

cluster_env() {
  export KUBECONFIG=$k3s/kubeconfig
  PADDOCK_REGISTRY=$(<"$k3s/registry") PADDOCK_URL=$(<"$k3s/url")
  export PADDOCK_REGISTRY PADDOCK_URL
  chart_values=(--set api.service.type=NodePort --set api.service.nodePort=30443)
}

cluster_up() {
  is_detached "$k3s/pid" K3sCluster && [[ -f $k3s/kubeconfig ]] && return
  cluster_down
  install -d -m 700 "$k3s"
  maven --quiet -Dquick --projects e2e test-compile dependency:build-classpath "-Dmdep.outputFile=$k3s/classpath"
  cp -r e2e/target/test-classes "$k3s/classes" # the cluster outlives this build
  detach "$k3s/log" java -cp "$k3s/classes:$(<"$k3s/classpath")" dev.paddock.e2e.cluster.K3sCluster "$k3s" 30443
  echo $! >"$k3s/pid"
  until [[ -f $k3s/kubeconfig ]]; do
    kill -0 $! || fail "k3s did not start: $(tail -n 40 "$k3s/log")"
    sleep 1
  done
}

cluster_expose() { :; } # Docker publishes the NodePort

cluster_down() {
  stop_detached "$k3s/pid" K3sCluster
  rm -rf "$k3s"
}
