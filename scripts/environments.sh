# Sourced by the demo, the tests and the measurements: makes the Python environments that they need, and says so.
# shellcheck shell=bash

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
venvs=${TV_SOUND_VENVS:-$root/.venvs}
PATH=$PATH:/usr/sbin:$venvs/uv/bin

# shellcheck source=scripts/system_packages.sh
source "$root/scripts/system_packages.sh"

need_uv() {
  uv pip install --help 2>/dev/null | grep -e --group >/dev/null && return
  say "Installing uv into $venvs/uv"
  python3 -c 'import ensurepip' 2>/dev/null || system_packages python3-venv
  python3 -m venv "$venvs/uv"
  "$venvs/uv/bin/pip" install --quiet uv==0.14.0
  PATH=$venvs/uv/bin:$PATH
}

# find_python MINOR LOWEST: prints the path of such a Python that has its headers, since some packages compile.
find_python() {
  local minor=$1 request=">=$2,==$1.*" python
  # Not beside the environments: this Python cannot compile packages from a path with a space in it.
  local conda=${XDG_CACHE_HOME:-$HOME/.cache}/tv-sound-detector/python$1
  local has_headers='import os, sys, sysconfig; sys.exit(not os.path.exists(sysconfig.get_path("include") + "/Python.h"))'
  for python in "$conda/bin/python" "$(uv python find --system "$request" 2>/dev/null)"; do
    "$python" -c "$has_headers" 2>/dev/null && echo "$python" && return
  done
  say "Installing Python $minor with uv"
  if uv python install --quiet --no-bin "$request" 2>/dev/null; then
    uv python find --managed-python --system "$request"
  elif has micromamba; then
    say "uv could not download it. Installing Python $minor from conda-forge into $conda"
    micromamba create --quiet --yes --prefix "$conda" --override-channels --channel conda-forge \
      "python=$minor.*" python-gil >&2
    echo "$conda/bin/python"
  else
    say "uv could not download it. Install Python $minor ($2 or later) or micromamba, and run this again."
    return 1
  fi
}

# environment NAME MINOR LOWEST ARGUMENT...: makes $venvs/NAME, and gives the arguments to `uv pip install`.
environment() {
  local folder=$venvs/$1 python
  if [[ ! -x $folder/bin/python ]]; then
    python=$(find_python "$2" "$3")
    uv venv --quiet --clear --python "$python" "$folder"
  fi
  say "Installing what $folder lacks: ${*:4}"
  uv pip install --quiet --directory "$root" --python "$folder" "${@:4}"
}

# agent_environment EXTRAS GROUP
agent_environment() {
  system_packages build-essential portaudio19-dev mosquitto
  need_uv
  environment agent 3.11 3.11.0 --editable ".[$1]" --group "$2"
}

# home_assistant_environment GROUP: also holds what the components in use require, at that version's pins.
home_assistant_environment() {
  local folder=$venvs/$1
  environment "$1" 3.14 3.14.2 --group "$1"
  "$folder/bin/python" "$root/scripts/testbed/hass/requirements.py" >"$folder/components.txt"
  environment "$1" 3.14 3.14.2 --group "$1" --requirements "$folder/components.txt"
}

# The newest Home Assistant has no test plugin yet, so it takes the place of the version that the plugin pins.
newest_home_assistant_environment() {
  local folder=$venvs/ha-newest packages=(--group ha-test --overrides tests/integration/newest_home_assistant.txt)
  environment ha-newest 3.14 3.14.2 "${packages[@]}"
  # Its constraints pin a frontend that these tests do not need.
  "$folder/bin/python" "$root/scripts/testbed/hass/requirements.py" | grep -v -e --constraint >"$folder/components.txt"
  environment ha-newest 3.14 3.14.2 "${packages[@]}" --requirements "$folder/components.txt"
}
