# Sourced by the demo, the tests and the measurements: makes the Python environments that they need, and says so.
# shellcheck shell=bash

# shellcheck source=scripts/python.sh
source "$(dirname "${BASH_SOURCE[0]}")/python.sh"

venvs=${TV_SOUND_VENVS:-$root/.venvs}
PATH=$PATH:/usr/sbin

# environment NAME ARGUMENT...: makes $venvs/NAME, and gives the arguments to `uv pip install`.
environment() {
  local folder=$venvs/$1 python
  need_uv "$venvs/uv"
  if [[ $("$folder/bin/python" --version 2>/dev/null) != "Python $python_minor."* ]]; then
    python=$(find_python)
    uv venv --quiet --clear --python "$python" "$folder"
  fi
  say "Installing what $folder lacks: ${*:2}"
  uv pip install --quiet --directory "$root" --python "$folder" "${@:2}"
}

# agent_environment EXTRAS GROUP
agent_environment() {
  system_packages build-essential portaudio19-dev mosquitto
  environment agent --editable ".[$1]" --group "$2"
}

# home_assistant_environment GROUP: also holds what the components in use require, at that version's pins.
home_assistant_environment() {
  local folder=$venvs/$1
  environment "$1" --group "$1"
  "$folder/bin/python" "$root/scripts/testbed/hass/requirements.py" >"$folder/components.txt"
  environment "$1" --group "$1" --requirements "$folder/components.txt"
}

# The newest Home Assistant has no test plugin yet, so it takes the place of the version that the plugin pins.
newest_home_assistant_environment() {
  local folder=$venvs/ha-newest packages=(--group ha-test --overrides tests/integration/newest_home_assistant.txt)
  environment ha-newest "${packages[@]}"
  # Its constraints pin a frontend that these tests do not need.
  "$folder/bin/python" "$root/scripts/testbed/hass/requirements.py" | grep -v -e --constraint >"$folder/components.txt"
  environment ha-newest "${packages[@]}" --requirements "$folder/components.txt"
}
