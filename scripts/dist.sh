#!/usr/bin/env bash
# Builds an archive for each platform, a .deb for each Linux one, the npm packages, and their checksums.
# Usage: [VERSION=1.2.3] [DIST=dist] dist.sh OS/ARCH...
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"
cd "$(dirname "$0")/.." || exit
umask 022
(($#)) || die "name a platform, such as linux/amd64"

VERSION=$(scripts/version.sh)
[[ $VERSION =~ ^[0-9][0-9A-Za-z.+-]*$ ]] || die "VERSION must be such as 1.2.3 or 1.2.3-rc1"
SOURCE_DATE_EPOCH=${SOURCE_DATE_EPOCH:-$(git log -1 --format=%ct 2>/dev/null || date +%s)}
export CGO_ENABLED=0 SOURCE_DATE_EPOCH

mkdir -p "${DIST:=dist}"
DIST=$(realpath "$DIST")
rm -f "$DIST"/interlock_*.{tar.gz,deb} "$DIST"/{,npm/}interlock-*.tgz "$DIST/SHA256SUMS"
mkdir -p "$DIST/npm"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

build() { go build -trimpath -ldflags "-s -w -X interlock/internal/lib/version.stamped=$VERSION" -o "$1" ./cmd/interlock; }

# notices DIR: the licences of the modules in the binary, which must go where it goes.
notices() {
  local module dir
  go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}' ./cmd/interlock | sort -u | while read -r module dir; do
    find "$dir" -maxdepth 1 -type f -iregex '.*/\(licen[cs]e\|copying\|notice\)[^/]*' -exec install -Dm644 -t "$1/$module" {} +
  done
}

# archive PARENT FOLDER FILE
archive() { tar -C "$1" --sort=name --owner=0 --group=0 --numeric-owner --mtime="@$SOURCE_DATE_EPOCH" -c "$2" | gzip -n >"$3"; }

# npm_pack DIR NAME MEMBERS FILE: DIR/package becomes an npm package, with these further members in its package.json.
npm_pack() {
  cp LICENSE "$1/package"
  printf '{\n  "name": "%s",\n  "version": "%s",\n  "license": "Apache-2.0",\n  "description": "%s",\n  %s\n}\n' \
    "$2" "$VERSION" "Lets an AI agent work in an app, with every write approved, sent once and verified" "$3" >"$1/package/package.json"
  archive "$1" package "$4"
}

npm=$work/npm
install -Dm755 -t "$npm/package" packaging/npm/interlock.cjs
cp README.md "$npm/package"
mkdir -p "$work/node_modules/@interlock"
optional=''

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
  binary=$work/$name/interlock$(GOOS=$os go env GOEXE)
  cp "$work/native" "$binary" # go keeps it if it is already what is asked for
  GOOS=$os GOARCH=$arch build "$binary"
  GOOS=$os GOARCH=$arch notices "$work/$name/licenses"
  archive "$work" "$name" "$DIST/$name.tar.gz"

  node_os=${os/windows/win32} node_cpu=${arch/amd64/x64}
  part=$node_os-$node_cpu
  mkdir -p "$work/$part/package"
  cp -rl "$binary" "$work/$name/licenses" "$work/$part/package"
  npm_pack "$work/$part" "@interlock/$part" "\"os\": [\"$node_os\"], \"cpu\": [\"$node_cpu\"], \"preferUnplugged\": true" "$DIST/npm/interlock-$part-$VERSION.tgz"
  mv "$work/$part/package" "$work/node_modules/@interlock/$part"
  optional+="${optional:+, }\"@interlock/$part\": \"$VERSION\""

  if [[ $os == linux ]]; then
    nfpm=$(go_tool github.com/goreleaser/nfpm/v2/cmd/nfpm@v2.45.2)
    deb=$DIST/interlock_${VERSION}_$arch.deb
    # To Debian, it is a tilde that marks what comes before a release.
    (cd "$work/$name" && VERSION=${VERSION//-/\~} GOARCH=$arch "$nfpm" package -f packaging/nfpm.yaml -t "$deb" >/dev/null)
  fi
done

# The package in npm/ is for a registry, from which npm takes one platform's binary. The other has them all inside, and needs none.
members="\"bin\": {\"interlock\": \"interlock.cjs\"}, \"engines\": {\"node\": \">=18\"}, \"optionalDependencies\": {$optional}"
npm_pack "$npm" interlock "$members" "$DIST/npm/interlock-$VERSION.tgz"
mv "$work/node_modules" "$npm/package"
npm_pack "$npm" interlock "$members, \"bundleDependencies\": [${optional//: \"$VERSION\"/}]" "$DIST/interlock-$VERSION.tgz"

cd "$DIST" || exit
sha256sum interlock[_-]* npm/* | tee SHA256SUMS
