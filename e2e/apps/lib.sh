# shellcheck shell=bash
# Each script here runs one real app on loopback: APP.sh install | serve DIR PORT
# It defines install_app and serve_app, then calls main. DIR must be empty, and
# the admin's password is $APP_PASSWORD.
# shellcheck source=scripts/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../../scripts/lib.sh"

# cached DIR COMMAND...: unless DIR is there, have the command fill it. A failure leaves no DIR.
cached() {
  [[ -d $1 ]] && return
  mkdir -p "$CACHE"
  local work
  work=$(mktemp -d "$1.XXXXXX")
  (cd "$work" && "${@:2}")
  mv "$work" "$1"
}

# unpack PACKAGE...: put Debian's files into the folder `debian`. Installing them would bring a web server along.
unpack() {
  local deb
  apt-get -qq -o APT::Sandbox::User="$(id -un)" download "$@"
  for deb in *.deb; do dpkg-deb --extract "$deb" debian; done
  rm ./*.deb
}

main() {
  case "${1-} $#" in
    "install 1") install_app ;;
    "serve 3")
      : "${APP_PASSWORD:?set it to the password that admin should have}"
      mkdir -p "$2"
      [[ -z $(ls -A "$2") ]] || die "$2 is not empty"
      cd "$2" || exit
      serve_app "$3"
      ;;
    *) die "usage: install | serve DIR PORT" ;;
  esac
}
