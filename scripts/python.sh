# Sourced by the other scripts: finds the Python that .python-version names, or installs it, and says so.
# shellcheck shell=bash

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# The newest for which LiteRT is built.
python_minor=$(<"$root/.python-version")

# shellcheck source=scripts/system_packages.sh
source "$root/scripts/system_packages.sh"

# need_uv FOLDER: puts uv on the path, and installs it into that folder if need be.
need_uv() {
  PATH=$PATH:$1/bin
  uv pip install --help 2>/dev/null | grep -e --group >/dev/null && return
  say "Installing uv into $1"
  python3 -c 'import ensurepip' 2>/dev/null || system_packages python3-venv
  python3 -m venv --clear "$1"
  "$1/bin/pip" install --quiet uv==0.14.1
  PATH=$1/bin:$PATH
}

# find_python: prints the path of one that has its headers, since some packages compile.
find_python() {
  # Home Assistant needs the second patch release.
  local request=">=$python_minor.2,==$python_minor.*" python
  # Not beside the environments: this Python cannot compile packages from a path with a space in it.
  local conda=${XDG_DATA_HOME:-$HOME/.local/share}/tv-sound-detector/python$python_minor
  local has_headers='import os, sys, sysconfig; sys.exit(not os.path.exists(sysconfig.get_path("include") + "/Python.h"))'
  for python in "$conda/bin/python" "$(uv python find --system "$request" 2>/dev/null)"; do
    "$python" -c "$has_headers" 2>/dev/null && echo "$python" && return
  done
  say "Installing Python $python_minor with uv"
  if uv python install --quiet --no-bin "$request" 2>/dev/null; then
    uv python find --managed-python --system "$request"
  elif has micromamba; then
    say "uv could not download it. Installing Python $python_minor from conda-forge into $conda"
    micromamba create --quiet --yes --prefix "$conda" --override-channels --channel conda-forge \
      "python=$python_minor.*" python-gil >&2
    echo "$conda/bin/python"
  else
    say "uv could not download it. Install Python $python_minor or micromamba, and run this again."
    return 1
  fi
}
