# shellcheck shell=bash
# Takes the last commit as newcomers would: one who clones it, and one who has only a release's files.

rehearse() {
  local stage
  heading "Setting up"
  need_java
  choose_cluster
  cluster_check
  need kubectl helm cosign
  stage=$(mktemp -d --tmpdir paddock-rehearsal.XXXXXX)
  # shellcheck disable=SC2064 # the variable is gone by then
  trap "rm -rf ${stage@Q}" EXIT
  heading "From a clone"
  step "Cloning file://$PWD" git clone --quiet "file://$PWD" "$stage/clone"
  step "./dev package" package_clone
  step "./dev demo" demo_clone
  heading "From the packaged files, with the clone deleted"
  step "Removing the clone and its cluster" remove_clone
  step "$cluster_title" cluster_up
  cluster_env
  step "Following the manual" follow_manual
  step "Removing the cluster" cluster_down
  rm -f "$work/env"
}

# as_newcomer COMMAND...: with nothing of this checkout in the environment.
as_newcomer() { env -u PADDOCK_SHELL -u PADDOCK_RUNNER_FROM -u PADDOCK_CA -u PADDOCK_URL PATH="$host_path" "$@"; }

package_clone() { as_newcomer "$stage/clone/dev" package; }

demo_clone() { as_newcomer "$stage/clone/dev" demo; }

remove_clone() {
  as_newcomer "$stage/clone/dev" down
  mv "$stage/clone/dist" "$stage"
  rm -rf "$stage/clone"
}

# commands PAGE FIRST-HEADING [NEXT-HEADING]: the sh blocks of that part of a page, for this cluster's registry.
commands() {
  # shellcheck disable=SC2016 # the backticks are Markdown's
  sed -n "/^$2/,/^${3:-# END}/p" "$1" | sed -n '/^```sh$/,/^```$/{/^```/!p}' | sed "s|registry.example.com|$PADDOCK_REGISTRY|"
}

follow_manual() {
  local name
  mkdir "$stage/tools"
  for name in kubectl helm cosign; do cp --no-dereference "$work/bin/$name" "$stage/tools"; done
  {
    commands docs/install.md '## Install' '## Who may'
    commands docs/first-run.md '# '
    cat <<END
grep -qx 'Hello, Ada' out/outputs/greeting.txt
[[ \$(paddock version) == 'paddock $version' && \$(kubectl paddock version) == 'paddock $version' ]]
[[ \$(paddock-shell --version) == *' $version' ]]
paddock runner build toolbox --from ${PADDOCK_RUNNER_FROM@Q} --output rebuilt.tar
cmp rebuilt.tar dist/paddock-toolbox-$version.oci.tar
END
  } >"$stage/manual.sh"
  cd "$stage" || return
  as_newcomer PATH="$stage/tools:$host_path" bash -euxo pipefail manual.sh
}
