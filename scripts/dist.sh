#!/usr/bin/env bash
# Builds an archive for each platform, a .deb for each Linux one, and their checksums.
# Usage: [VERSION=1.2.3] [DIST=dist] dist.sh OS/ARCH...
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"
cd "$(dirname "$0")/.." || exit
umask 022
(($#)) || die "name a platform, such as linux/amd64"

# A build of no tag sorts before every release, and after earlier commits.
if [[ -z ${VERSION-} ]]; then
  VERSION=$(git describe --tags --match 'v[0-9]*' 2>/dev/null) ||
    VERSION=$(TZ=UTC git log -1 --date=format-local:%Y%m%d%H%M%S --format=0.0.0-%cd.%h) || die "outside a git checkout, set VERSION"
fi
VERSION=${VERSION#v}
[[ $VERSION =~ ^[0-9][0-9A-Za-z.+-]*$ ]] || die "VERSION must be such as 1.2.3 or 1.2.3-rc1"
SOURCE_DATE_EPOCH=${SOURCE_DATE_EPOCH:-$(git log -1 --format=%ct 2>/dev/null || date +%s)}
export CGO_ENABLED=0 SOURCE_DATE_EPOCH

mkdir -p "${DIST:=dist}"
DIST=$(realpath "$DIST")
rm -f "$DIST"/interlock_*.{tar.gz,deb} "$DIST/SHA256SUMS"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

build() { go build -trimpath -ldflags "-s -w -X interlock/internal/node.distVersion=$VERSION" -o "$1" ./cmd/interlock; }

# notices DIR: the licences of the modules in the binary, which must go where it goes.
notices() {
  local module dir
  go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}' ./cmd/interlock | sort -u | while read -r module dir; do
    find "$dir" -maxdepth 1 -type f -iregex '.*/\(licen[cs]e\|copying\|notice\)[^/]*' -exec install -Dm644 -t "$1/$module" {} +
  done
}

common=$work/common
mkdir -p "$common/completions"
cp -r LICENSE README.md CHANGELOG.md docs packaging "$common"
install -Dm644 -t "$common/examples" examples/*.yaml
install -Dm644 -t "$common/examples/skill" examples/skill/*
build "$work/native"
for shell in bash zsh fish; do
  "$work/native" completion $shell >"$common/completions/interlock.$shell"
done

for platform; do
  os=${platform%/*} arch=${platform#*/}
  name=interlock_${VERSION}_${os}_$arch
  cp -r "$common" "$work/$name"
  cp "$work/native" "$work/$name/interlock" # go keeps it if it is already what is asked for
  GOOS=$os GOARCH=$arch build "$work/$name/interlock"
  GOOS=$os GOARCH=$arch notices "$work/$name/licenses"
  tar -C "$work" --sort=name --owner=0 --group=0 --numeric-owner --mtime="@$SOURCE_DATE_EPOCH" -c "$name" | gzip -n >"$DIST/$name.tar.gz"
  if [[ $os == linux ]]; then
    nfpm=$(go_tool github.com/goreleaser/nfpm/v2/cmd/nfpm@v2.45.2)
    deb=$DIST/interlock_${VERSION}_$arch.deb
    # To Debian, it is a tilde that marks what comes before a release.
    (cd "$work/$name" && VERSION=${VERSION//-/\~} GOARCH=$arch "$nfpm" package -f packaging/nfpm.yaml -t "$deb" >/dev/null)
  fi
done
cd "$DIST" || exit
sha256sum interlock_* | tee SHA256SUMS
