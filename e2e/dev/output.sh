# shellcheck shell=bash
# What ./dev prints.

bold='' dim='' green='' red='' plain=''
if [[ -t 1 && ! ${NO_COLOR:-} ]]; then bold=$'\e[1m' dim=$'\e[2m' green=$'\e[1;32m' red=$'\e[1;31m' plain=$'\e[0m'; fi

fail() {
  printf 'dev: %s\n' "$*" >&2
  exit 1
}

heading() { printf '\n%s%s%s\n' "$bold" "$*" "$plain"; }

# step TITLE COMMAND...: one line for a command, whose output goes to .dev/logs and is shown only if it fails.
# Never call this in a condition, where bash would ignore failures inside COMMAND.
step() {
  local log=$work/logs/$2.log began=$SECONDS status
  printf '  %-52s' "$1"
  set +e
  (set -e && "${@:2}") </dev/null &>"$log"
  status=$?
  set -e
  if ((status != 0)); then
    echo failed
    tail -n 80 "$log" >&2
    fail "the whole log is $log"
  fi
  printf '%s%3d s%s\n' "$dim" $((SECONDS - began)) "$plain"
}
