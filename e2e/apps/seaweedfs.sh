#!/usr/bin/env bash
# SeaweedFS's S3 server. The access key is admin, and its secret is the password.
# shellcheck source=e2e/apps/lib.sh
. "$(dirname "$0")/lib.sh"

version=4.18
installed=$CACHE/seaweedfs-$version

fetch() {
  command -v micromamba >/dev/null || die "install micromamba: Debian has no SeaweedFS, and conda-forge does"
  micromamba create --quiet --yes --prefix "$PWD/env" --override-channels --channel conda-forge "seaweedfs=$version" >/dev/null
}

install_app() { cached "$installed" fetch; }

serve_app() {
  local ports
  read -ra ports <<<"${APP_PORTS:?set it to seven more free ports, for the servers behind the S3 one}"
  cat >s3.json <<JSON
{"identities": [{"name": "admin", "credentials": [{"accessKey": "admin", "secretKey": "$APP_PASSWORD"}], "actions": ["Admin", "Read", "Write", "List"]}]}
JSON
  exec "$installed/env/bin/weed" server -dir . -ip 127.0.0.1 -ip.bind 127.0.0.1 \
    -master.port "${ports[0]}" -master.port.grpc "${ports[1]}" -master.peers none -master.volumeSizeLimitMB 256 -master.telemetry=false \
    -volume.port "${ports[2]}" -volume.port.grpc "${ports[3]}" -volume.max 32 -volume.minFreeSpace 100MiB \
    -filer.port "${ports[4]}" -filer.port.grpc "${ports[5]}" -filer.localSocket "$PWD/filer.sock" \
    -s3 -s3.port "$1" -s3.port.grpc "${ports[6]}" -s3.port.iceberg 0 -s3.localSocket "$PWD/s3.sock" -s3.config s3.json
}

main "$@"
