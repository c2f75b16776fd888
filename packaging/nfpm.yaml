# scripts/dist.sh runs nfpm in a folder that holds what an archive does.
name: interlock
version: ${VERSION}
version_schema: none
arch: ${GOARCH}
section: web
priority: optional
maintainer: The Interlock authors
license: Apache-2.0
description: |
  lets an AI agent work in a web app without being trusted
  The browser runs sealed. Every write is caught at its only exit, approved as
  exact values, sent at most once, verified at the source and recorded.
depends:
  - adduser
  - bubblewrap (>= 0.6)
  - ca-certificates
  - chromium-headless-shell | google-chrome-stable | chromium
  - fontconfig
  - fonts-liberation
suggests: [at-spi2-core, dbus-daemon, matchbox-window-manager, tesseract-ocr, xvfb]
umask: 0o022
contents:
  - {src: interlock, dst: /usr/bin/interlock}
  - {src: packaging/interlock.service, dst: /lib/systemd/system/interlock.service}
  - {src: packaging/environment, dst: /etc/interlock/environment, type: config|noreplace, file_info: {mode: 0o600}}
  - {src: completions/interlock.bash, dst: /usr/share/bash-completion/completions/interlock}
  - {src: completions/interlock.zsh, dst: /usr/share/zsh/vendor-completions/_interlock}
  - {src: completions/interlock.fish, dst: /usr/share/fish/vendor_completions.d/interlock.fish}
  - {src: LICENSE, dst: /usr/share/doc/interlock/copyright}
  - {src: licenses, dst: /usr/share/doc/interlock/licenses, type: tree}
  - {src: README.md, dst: /usr/share/doc/interlock/README.md}
  - {src: CHANGELOG.md, dst: /usr/share/doc/interlock/CHANGELOG.md}
  - {src: docs, dst: /usr/share/doc/interlock/docs, type: tree}
  - {src: examples, dst: /usr/share/doc/interlock/examples, type: tree}
scripts:
  postinstall: packaging/postinst.sh
  preremove: packaging/prerm.sh
  postremove: packaging/postrm.sh
