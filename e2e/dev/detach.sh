# shellcheck shell=bash
# detach LOG COMMAND...: starts a command that outlives this script, and leaves its process id in $!.
# It inherits no descriptor, so it can't keep a caller's lock held or a caller's pipe open.
detach() {
  (
    for descriptor in /proc/self/fd/*; do
      descriptor=${descriptor##*/}
      if ((descriptor > 2)); then exec {descriptor}>&-; fi
    done
    exec setsid "${@:2}"
  ) </dev/null &>"$1" &
}

# stop_detached PID-FILE WORD: ends what detach started, if that process still exists and has WORD in its command line.
stop_detached() {
  if is_detached "$@"; then
    kill -- "-$(<"$1")"
    timeout 60 tail --pid="$(<"$1")" -s 0.1 -f /dev/null || true
  fi
  rm -f "$1"
}

is_detached() { [[ -s $1 ]] && grep -qaF "$2" "/proc/$(<"$1")/cmdline" 2>/dev/null; }
