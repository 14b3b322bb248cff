# Sourced by the other scripts: installs the Debian packages that the machine lacks, and says so.
# shellcheck shell=bash

say() { printf '==> %s\n' "$*" >&2; }
has() { command -v "$1" >/dev/null; }

# system_packages NAME...: Debian's names. Other systems get a reminder.
system_packages() {
  local name missing=() sudo=()
  if ! has apt-get; then
    say "No apt-get here, so see to it that your system's form of these is installed: $*"
    return
  fi
  for name in "$@"; do
    [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$name" 2>/dev/null) == installed ]] || missing+=("$name")
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || sudo=(sudo)
  say "Installing with apt-get: ${missing[*]}"
  "${sudo[@]}" apt-get update -qq
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq --no-remove --no-install-recommends -o DPkg::Lock::Timeout=300 "${missing[@]}" >/dev/null
}
