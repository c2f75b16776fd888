# shellcheck shell=bash
# Shared by the scripts that install things. Source it.
set -euo pipefail

# What is downloaded or built for development lives here, outside the checkout.
CACHE=${INTERLOCK_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/interlock}

die() {
  echo "${0##*/}: $*" >&2
  exit 1
}

# go_tool PACKAGE@VERSION: print the program's path. It is built once, since some take minutes.
go_tool() {
  local name=${1##*/}
  local dir=$CACHE/tools/$name
  [[ -x $dir/${name%@*} ]] || GOBIN=$dir go install "$1" || die "could not build $1"
  echo "$dir/${name%@*}"
}

# apt_install PACKAGE...: install those that are missing, saying so, and start no service.
apt_install() {
  local missing=() package
  command -v apt-get >/dev/null || die "install these with your system's package manager (the names are Debian's): $*"
  for package; do
    [[ $(dpkg-query -Wf '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  local as_root=()
  if ((EUID != 0)); then
    command -v sudo >/dev/null || die "as root, run: apt-get install --no-install-recommends ${missing[*]}"
    as_root=(sudo)
  fi
  echo "Installing system packages: ${missing[*]}" >&2
  # shellcheck disable=SC2016 # the inner shell expands these
  "${as_root[@]}" bash -ec '
    policy=/usr/sbin/policy-rc.d
    if [[ ! -e $policy ]]; then
      trap "rm -f $policy" EXIT
      printf "#!/bin/sh\nexit 101\n" >$policy
      chmod +x $policy
    fi
    export DEBIAN_FRONTEND=noninteractive
    apt-get -qq -o DPkg::Lock::Timeout=600 update
    apt-get -qq -o DPkg::Lock::Timeout=600 --no-install-recommends install "$@" >/dev/null
  ' apt_install "${missing[@]}" </dev/null || die "could not install: ${missing[*]}"
}
