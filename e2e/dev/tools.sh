# shellcheck shell=bash
# Finds each program on PATH if its version fits, or else fetches it, and links it into .dev/bin.

# NAME="conda-forge package | arguments that print the version | pattern that a fitting version matches"
declare -A programs=(
  [zig]='zig=0.15.2|version|^0\.15\.2$'
  [kubectl]='kubernetes-client=1.34.3|version --client|Client Version: v1\.3[345]\.'
  [helm]='kubernetes-helm=4.2.0|version --short|^v4\.'
  [cosign]='cosign=3.0.4|version|GitVersion: +v?3\.'
  [cosign2]='cosign=2.6.0|version|GitVersion: +v?2\.'
  [openssl]='openssl=4.0.1|version|^OpenSSL [3-9]\.'
  [jq]='jq=1.8.2|--version|^jq-1\.([6-9]|[1-9][0-9])'
  [shellcheck]='shellcheck=0.11.0|--version|version: 0\.11\.'
  [actionlint]='actionlint=1.7.12|-version|^v?1\.7\.'
  [kustomize]='kustomize=5.8.1|version|^v5\.'
  [flux]='flux=2.8.8|--version|^flux version 2\.([89]|[1-9][0-9])\.'
  [argocd]='argocd-cli=3.4.3|version --client --short|^argocd: v3\.'
)
server_packages=(postgresql=18.6 seaweedfs=4.18)
toolbox_packages=(python=3.15 jq=1.8.2 coreutils=9.11)

# need NAME...
need() {
  local name package arguments pattern found missing=()
  for name; do
    IFS='|' read -r package arguments pattern <<<"${programs[$name]}"
    read -ra arguments <<<"$arguments"
    if found=$(PATH=$host_path type -P "${name%2}") && [[ $("$found" "${arguments[@]}" 2>&1) =~ $pattern ]]; then
      ln -sfn "$(realpath -s "$found")" "$work/bin/$name"
    else
      is_unpacked "$cache/$name" "$package" || missing+=("$name")
      ln -sfn "$cache/$name/bin/${name%2}" "$work/bin/$name"
    fi
  done
  ((${#missing[@]} > 0)) || return 0
  conda_client >/dev/null ||
    fail "install micromamba (or mamba, or conda), so that these can come from conda-forge: ${missing[*]}"
  step "Fetching ${missing[*]}" fetch_programs "${missing[@]}"
}

fetch_programs() { for name; do conda_install "$cache/$name" "${programs[$name]%%|*}"; done; }

# The programs that go into the toolbox runner image.
need_toolbox() {
  if [[ $PADDOCK_RUNNER_FROM == "$cache/toolbox" ]] && ! is_unpacked "$cache/toolbox" "${toolbox_packages[@]}"; then
    conda_client >/dev/null ||
      fail "install micromamba (or mamba, or conda), so that the runner's Python, jq and coreutils can come from conda-forge"
    step "Fetching the runner's Python, jq and coreutils" conda_install "$cache/toolbox" "${toolbox_packages[@]}"
  fi
}

# The real servers behind the operator's second store.
need_servers() {
  is_unpacked "$PADDOCK_SERVERS" "${server_packages[@]}" ||
    step "Fetching PostgreSQL and SeaweedFS" conda_install "$PADDOCK_SERVERS" "${server_packages[@]}"
}

# need_debian PACKAGE PROGRAM...: for programs that conda-forge lacks, or has in part.
need_debian() {
  local name found
  for name in "${@:2}"; do
    if ! found=$(PATH=$host_path type -P "$name"); then
      type -P apt-get >/dev/null || fail "install $1, whose $name the tests use"
      is_unpacked "$cache/$1" "$1" || step "Fetching $1" debian_unpack "$cache/$1" "$1"
      found=$cache/$1/usr/bin/$name
    fi
    ln -sfn "$(realpath -s "$found")" "$work/bin/$name"
  done
}

need_bubblewrap() { need_debian bubblewrap bwrap; }

# What the tests of monitoring and of the GitOps examples run.
need_operating_tools() {
  need kustomize flux argocd
  need_debian prometheus prometheus promtool
}

# The one thing that is installed system-wide: a runner image takes Chromium, its libraries and its fonts from the
# places where Debian puts them.
need_chromium() {
  local packages=(chromium fonts-dejavu-core)
  [[ -x /usr/lib/chromium/chromium && -d /usr/share/fonts/truetype/dejavu ]] && return
  if ((EUID != 0)) || ! type -P apt-get >/dev/null; then
    fail "install Debian's Chromium: sudo apt-get install --no-install-recommends ${packages[*]}"
  fi
  step "Installing Debian's Chromium" debian_install "${packages[@]}"
}

# need_version NAME LEAST COMMAND...: for toolchains, which are never fetched. The first number printed is the version.
need_version() {
  local output
  output=$("${@:3}" 2>&1) && [[ $output =~ [0-9]+(\.[0-9]+)+|[0-9]+ ]] || fail "install $1 $2 or later"
  printf '%s\n' "$2" "${BASH_REMATCH[0]}" | sort -CV || fail "install $1 $2 or later; this is ${BASH_REMATCH[0]}"
}

need_java() {
  need_version Java 25 java_version
  need_version Maven 3.10 maven_version
}

# Both keep stderr apart, where the JVM announces options that it picked up from the environment.
java_version() { java --version 2>/dev/null; }
maven_version() { mvn --batch-mode --version 2>/dev/null; }
