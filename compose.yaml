# One Interlock on PostgreSQL, reachable only from this host. See docs/install.md.
services:
  interlock:
    build: .
    # There is no TLS, so the port is published on loopback alone.
    command: [serve, --listen, "0.0.0.0:7744", --plain-http]
    ports: ["127.0.0.1:7744:7744"]
    environment:
      INTERLOCK_DATABASE: postgres://interlock@postgres/interlock?sslmode=disable
      PGPASSWORD: ${POSTGRES_PASSWORD:?choose a password for the database}
      INTERLOCK_ALLOW: ${INTERLOCK_ALLOW:-}
    volumes: ["data:/var/lib/interlock"]
    # Docker's defaults refuse the user namespaces and the fresh /proc that a sandbox needs.
    security_opt: [seccomp=unconfined, apparmor=unconfined, systempaths=unconfined, "no-new-privileges:true"]
    cap_drop: [ALL]
    stop_grace_period: 2m
    restart: unless-stopped
    depends_on:
      postgres: {condition: service_healthy}

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: interlock
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose a password for the database}
    volumes: ["postgres:/var/lib/postgresql/data"]
    restart: unless-stopped
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, interlock]
      interval: 2s
      retries: 30

volumes:
  data:
  postgres:
