# What the shell scripts share. They source it, and then run in the root of the checkout.
# shellcheck shell=bash

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit
# The user's own PATH, even in a script that another has started.
system_path=${PATH//"$PWD/.env/bin:"/}
# The environment comes first, so that the pinned tools are the ones that run.
PATH=$PWD/.env/bin:$system_path

fail() {
  echo "error: $*" >&2
  exit 2
}

find_conda() {
  command -v micromamba || command -v mamba || command -v conda
}

# The name of a preset in CMakePresets.json.
route() {
  if [[ -n ${TACODCA_ROUTE:-} ]]; then
    echo "$TACODCA_ROUTE"
  elif [[ -d .env/conda-meta ]] || { [[ $(uname -m) == x86_64 ]] && find_conda >/dev/null; }; then
    echo conda
  else
    echo system
  fi
}

# make_environment FOLDER FILE: makes it unless it was made, to the end, from the same file in the same place.
make_environment() {
  local stamp conda
  stamp="$PWD $(sha256sum <"$2")"
  [[ $(cat "$1/.made-from" 2>/dev/null) != "$stamp" ]] || return 0
  conda=$(find_conda) || fail "making $1 needs micromamba, mamba or conda on the PATH"
  echo "Making $1 from $2" >&2
  rm -rf "$1"
  "$conda" env create --yes --quiet --prefix "$PWD/$1" --file "$2" >&2
  keep_notices "$1"
  echo "$stamp" >"$1/.made-from"
}

# Copies each package's licence texts and recipe into FOLDER/share/notices. Conda has them only in its cache,
# which people clear.
keep_notices() {
  local record name unpacked kind
  for record in "$1"/conda-meta/*.json; do
    name=${record##*/}
    name=${name%-*-*}
    unpacked=$(sed -n 's/^ *"extracted_package_dir": "\(.*\)",\?$/\1/p' "$record")
    mkdir -p "$1/share/notices/$name"
    for kind in licenses recipe; do
      [[ ! -d $unpacked/info/$kind ]] || cp -R "$unpacked/info/$kind" "$1/share/notices/$name"
    done
  done
}

# A compiler takes up to 3 GB over LibTorch's headers.
job_count() {
  awk -v cores="$(nproc)" '/MemTotal/ { n = int($2 / 3e6); print (n < 1 ? 1 : n < cores ? n : cores) }' /proc/meminfo
}
