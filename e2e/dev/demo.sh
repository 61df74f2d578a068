# shellcheck shell=bash
# The tour that ./dev demo gives of an installed Paddock. It fails if any run ends otherwise than it says.

org() { kubectl --namespace "$namespace" "$@"; }

indent() { sed 's/^/  /; s/ *$//'; }

# explain KIND/NAME JQ-FILTER: the filter yields [label, text] pairs, which are printed as two columns.
explain() {
  local label text
  org get "$1" --output json |
    jq --raw-output "($2)"' | .[0] as $name | .[1] | rtrimstr("\n") | split("\n") | ($name + "|" + .[0]), "|" + .[1:][]' |
    while IFS='|' read -r label text; do printf '  %s%-12s%s %s\n' "$dim" "$label" "$plain" "$text"; done
}

# show KUBECTL-ARGUMENT...: the command as a user would type it, then what it prints.
show() {
  echo "  $dim\$ kubectl -n $namespace $*$plain"
  org "$@" | indent
}

tour() {
  local namespace=org-acme runs=examples/runs
  org delete --filename examples/runs --ignore-not-found >/dev/null

  heading "The Org trusts one key, and that key signed what its runners may do"
  explain runnermanifest/toolbox '["manifest", "\(.metadata.name), signed by \(.status.signedBy), until \(.spec.manifest.expiresAt)"],
    (.spec.manifest | ["operations", (.allowedOps | join(" "))], ["executables", (.allowedExecutables | join(" "))],
      ["network", .networkPolicy], ["image", (.image | sub("(?<start>@sha256:.{12}).*"; "\(.start)…"))])'

  heading "Python cleans up a CSV, in a pod made for this one run"
  submit normalize Succeeded
  explain sandboxrun/normalize '["input", .spec.inputs[0].text],
    ([[.spec.operations[].args.argv[0]], [.status.operations[].stdout]] | transpose[]),
    (.status | (.artifacts[] | ["kept", "\(.path), \(.size) bytes, \(.hash[:19])…"]),
      ["pod", "\(.runner.pod), in the modes \(.sandboxModes | join(" and ")); deleted after the run"])'

  heading "Someone raises a limit in a manifest after it was signed"
  signed_copy tampered . | jq '.spec.manifest.maxRuntimeMs *= 10' | org apply --filename - | indent
  submit tampered Rejected signature_invalid

  heading "A manifest has a good signature, but its time is up"
  signed_copy last-year '.createdAt = "2025-01-01T00:00:00Z" | .expiresAt = "2025-02-01T00:00:00Z"' |
    org apply --filename - | indent
  submit expired Rejected manifest_expired

  heading "An agent asks for a file outside its workspace"
  submit outside-workspace Failed path_outside_workspace

  heading "All four"
  show get sandboxruns normalize tampered expired outside-workspace
  vendor_tour
  cat <<'END'

The cluster is still up, until "./dev down". Try:
  . .dev/env
  kubectl -n org-acme describe sandboxrun normalize
  paddock doctor --org acme
END
}

install_vendors() { examples/vendors/install.sh "$(<"$work/toolbox-image")" "$work/cosign.key" "$work/cosign.pub"; }

vendor_tour() {
  local namespace=org-shop runs=examples/vendors/runs grant

  heading "Another Org has two vendors, whose keys its agents never see"
  step "Starting the vendors, and signing for Org shop" install_vendors
  org delete --filename "$runs" --ignore-not-found --cascade=foreground >/dev/null

  heading "An agent queries one, and its script asks the other through the proxy"
  submit look-up Succeeded
  org get sandboxrun look-up --output json | jq --raw-output '.status.operations[] | .body // .stdout | rtrimstr("\n")' | indent

  heading "A write waits until a person approves it"
  submit invoice AwaitingApproval
  grant=$(org get capabilitygrants --selector paddock.dev/run=invoice --output 'jsonpath={.items[0].metadata.name}')
  echo "  $dim\$ paddock approve $grant --org shop$plain"
  paddock approve "$grant" --org shop | indent
  await invoice Succeeded
}

# submit RUN PHASE [REASON]
submit() {
  show apply -f "$runs/$1.yaml"
  await "$@"
}

await() {
  local status
  if ! org wait "sandboxrun/$1" "--for=jsonpath={.status.phase}=$2" --timeout=90s >/dev/null; then
    org describe sandboxrun "$1" >&2
    fail "run $1 should have ended as $2"
  fi
  status=$(org get sandboxrun "$1" --output 'jsonpath={.status}')
  [[ $(jq --raw-output '.reason // ""' <<<"$status") == "${3:-}" ]] || fail "run $1 should have the reason ${3:-}: $status"
  if [[ ${3:-} ]]; then
    echo "  $red$2: $3$plain"
    jq --raw-output .message <<<"$status" | fold --spaces --width=110 | indent
  else
    echo "  $green$2$plain"
  fi
}

# signed_copy NAME JQ-FILTER: prints toolbox under another name, changed by the filter and signed with jq and cosign alone.
signed_copy() {
  local folder=$work/demo
  mkdir -p "$folder"
  org get runnermanifest toolbox --output json | jq -cjS ".spec.manifest | .name = \"$1\" | $2" >"$folder/manifest.json"
  # With these two empty, cosign contacts no one.
  cosign signing-config create >"$folder/signing-config.json"
  cosign trusted-root create >"$folder/trusted-root.json"
  cosign sign-blob --yes --key "$work/cosign.key" --bundle "$folder/bundle.json" "$folder/manifest.json" \
    --signing-config "$folder/signing-config.json" --trusted-root "$folder/trusted-root.json" &>"$work/logs/cosign.log" ||
    fail "cosign could not sign: $(<"$work/logs/cosign.log")"
  jq --rawfile signature "$folder/bundle.json" '{apiVersion: "paddock.dev/v1alpha1", kind: "RunnerManifest",
    metadata: {name: .name}, spec: {manifest: ., signature: $signature}}' "$folder/manifest.json"
}
