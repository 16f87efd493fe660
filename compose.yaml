# Untried: this file has not been run yet.
# A public site behind Caddy, which gets its own certificate. .env must set DOMAIN and POSTGRES_PASSWORD (letters
# and digits), and may hold any setting of docs/setup.md.
x-unstarred: &unstarred
  build: .
  init: true
  restart: unless-stopped
  env_file: .env
  environment:
    DATABASE_URL: postgres://unstarred:${POSTGRES_PASSWORD:?}@database/unstarred
    UNSTARRED_URL: https://${DOMAIN:?}
    UNSTARRED_PROXIES: "1"
  volumes: [data:/data]
  logging: { driver: local } # It rotates.
  depends_on:
    database: { condition: service_healthy }

services:
  web:
    <<: *unstarred
    command: web --host 0.0.0.0
  fast:
    <<: *unstarred
    command: work fast
  slow:
    <<: *unstarred
    command: work slow
  database:
    image: pgvector/pgvector:pg18
    restart: unless-stopped
    shm_size: 1gb
    environment:
      POSTGRES_USER: unstarred
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes: [database:/var/lib/postgresql]
    logging: { driver: local }
    healthcheck:
      test: pg_isready -h localhost -U unstarred
      interval: 5s
  proxy:
    image: caddy:2
    restart: unless-stopped
    command: caddy reverse-proxy --from ${DOMAIN:?} --to web:8000
    ports: ["80:80", "443:443"]
    volumes: [certificates:/data]
    logging: { driver: local }

volumes: { data: {}, database: {}, certificates: {} }
