# shellcheck shell=bash
# Gets conda-forge and Debian packages. All but debian_install unpack them into a folder.

conda_client() { type -P micromamba || type -P mamba || type -P conda; }

# is_unpacked FOLDER PACKAGE...: the mark is written last, so an interrupted install is made again.
is_unpacked() { [[ -f $1/.packages && $(<"$1/.packages") == "${*:2}" ]]; }

# conda_install FOLDER PACKAGE...
conda_install() { unpack_with conda_create "$@"; }

# debian_unpack FOLDER PACKAGE...
debian_unpack() { unpack_with debian_download "$@"; }

# debian_install PACKAGE...: system-wide, as root.
debian_install() {
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends -o DPkg::Lock::Timeout=120 "$@"
}

unpack_with() (
  mkdir -p "$(dirname "$2")"
  exec 9>"$2.lock" # checkouts share the cache
  flock 9
  is_unpacked "${@:2}" && return
  rm -rf "$2"
  "$@"
  echo "${*:3}" >"$2/.packages"
)

conda_create() {
  local client
  client=$(conda_client) || { echo "Install micromamba, mamba or conda, to fetch: ${*:2}" >&2 && return 1; }
  "$client" create --quiet --yes --prefix "$1" --override-channels --channel conda-forge "${@:2}"
}

debian_download() {
  local package
  mkdir -p "$1/download"
  if ((EUID == 0)); then apt-get update -qq; fi
  (cd "$1/download" && apt-get download -qq -o APT::Sandbox::User="$(id -un)" "${@:2}")
  for package in "$1"/download/*.deb; do dpkg -x "$package" "$1"; done
  rm -r "$1/download"
}
