#!/usr/bin/env bash
# forward.sh PORT: keeps that local port forwarded to the operator's API. kubectl stays with the pod that it chose
# first, so it is started anew whenever the Service's endpoints change.
set -u

endpoints() {
  kubectl --namespace paddock-system get endpointslices --selector kubernetes.io/service-name=paddock-api \
    --output 'jsonpath={.items[*].endpoints[?(@.conditions.ready==true)].targetRef.uid}'
}

while :; do
  chosen=$(endpoints)
  if [[ $chosen ]]; then
    kubectl --namespace paddock-system port-forward service/paddock-api "$1:443" &
    while kill -0 $! && [[ $(endpoints) == "$chosen" ]]; do sleep 1; done
    kill $!
    wait $!
  fi
  sleep 0.2
done
