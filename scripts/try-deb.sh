#!/usr/bin/env bash
# Installs a .deb where only this script sees it, runs the demo as an ordinary user and the service's
# command as its own, and purges it. Without root it can only unpack it and run the demo. Usage: try-deb.sh FILE
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"

if [[ $1 != --inside ]]; then
  work=$(mktemp -d)
  trap 'rm -rf "$work"' EXIT
  if ((EUID == 0)); then
    unshare --mount --propagation private "$0" --inside "$(realpath "$1")" "$work"
  else
    echo "Not root, so the package is unpacked and not installed." >&2
    dpkg-deb -x "$1" "$work"
    (cd / && "$work/usr/bin/interlock" demo --approve)
  fi
  exit
fi

deb=$2 work=$3
mount -t tmpfs tmpfs "$work"
mount -t tmpfs tmpfs /run # hides the host's systemd from the package's scripts
for dir in /etc /usr /var; do
  mkdir -p "$work/upper$dir" "$work/work$dir"
  mount -t overlay overlay -o "lowerdir=$dir,upperdir=$work/upper$dir,workdir=$work/work$dir" $dir
done
cd / || exit
as() { setpriv --reuid "$1" --regid "$(id -g "$1")" --clear-groups --no-new-privs --reset-env "${@:2}"; }

dpkg -i "$deb"
as nobody interlock --version
as nobody interlock demo --approve
bash -n /usr/share/bash-completion/completions/interlock

unit=/lib/systemd/system/interlock.service
if command -v systemd-analyze >/dev/null; then
  complaints=$(systemd-analyze verify --man=no $unit 2>&1 | grep interlock) && die "$complaints"
fi
user=$(sed -n 's/^User=//p' $unit)
read -ra serve < <(sed -n 's/^ExecStart=//p' $unit)
coproc service { exec setpriv --reuid "$user" --regid "$user" --clear-groups --no-new-privs --reset-env "${serve[@]}" --listen 127.0.0.1:0 2>&1; }
pid=$!
read -rt 30 -u "${service[0]}" said || true
kill $pid
wait $pid
[[ $said == *"the console is at"* ]] || die "the service did not start: $said"
if as nobody test -r /var/lib/interlock/master.key; then
  die "another user can read the service's master key"
fi

dpkg --purge interlock
[[ ! -e /usr/bin/interlock && -s /var/lib/interlock/master.key ]] || die "a purge must remove the program and keep its data"
echo "try-deb: ok"
