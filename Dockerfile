FROM golang:1.26-bookworm AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY api api
COPY cmd cmd
COPY internal internal
ARG VERSION
RUN CGO_ENABLED=0 go build -trimpath -ldflags "-s -w -X interlock/internal/lib/version.stamped=$VERSION" -o /interlock ./cmd/interlock

FROM debian:bookworm-slim
RUN apt-get update \
  && apt-get install -y --no-install-recommends bubblewrap ca-certificates chromium-headless-shell fontconfig fonts-liberation tini \
  && rm -rf /var/lib/apt/lists/* \
  && fc-cache \
  && useradd --uid 10001 --user-group --home-dir /var/lib/interlock interlock \
  && install -d -m 700 -o interlock -g interlock /var/lib/interlock
COPY --from=build /interlock /usr/bin/interlock
COPY LICENSE /usr/share/doc/interlock/copyright
USER 10001:10001
ENV INTERLOCK_DATA=/var/lib/interlock
VOLUME /var/lib/interlock
EXPOSE 7744
# A killed sandbox leaves orphans, which tini reaps.
ENTRYPOINT ["tini", "--", "interlock"]
CMD ["serve"]
