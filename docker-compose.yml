# Annor on PostgreSQL, Redis and Cassandra. It needs three passwords in .env: see docs/deployment.md.
name: annor

x-annor: &annor
  build: .
  init: true
  restart: unless-stopped
  environment:
    ANNOR_DATABASE_URL: postgresql://annor:${POSTGRES_PASSWORD:?set it in .env}@postgresql/annor
    ANNOR_BROKER_URL: redis://:${REDIS_PASSWORD:?set it in .env}@redis/0
    ANNOR_INDEX_URL: cassandra://cassandra:${CASSANDRA_PASSWORD:?set it in .env}@cassandra/annor
    # Without a bucket, photos are in the `data` volume.
    ANNOR_MEDIA_URL: ${ANNOR_MEDIA_URL:-}
    ANNOR_URL: ${ANNOR_URL:-}
    ANNOR_PROXY: ${ANNOR_PROXY:-}
    ANNOR_LOG: ${ANNOR_LOG:-}
  volumes:
    - data:/data
    - models:/models
  depends_on:
    postgresql: { condition: service_healthy }
    redis: { condition: service_healthy }
    cassandra: { condition: service_healthy }

x-checks: &checks
  interval: 15s
  timeout: 30s
  retries: 4
  start_period: 3m

services:
  web:
    <<: *annor
    command: [annor, serve, --host, 0.0.0.0, --port, "8000", --workers, "0"]
    ports:
      - ${ANNOR_LISTEN:-127.0.0.1:8000}:8000
    healthcheck:
      <<: *checks
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/readyz')"]

  worker:
    <<: *annor
    command: [annor, worker, --heartbeat, /tmp/heartbeat]
    deploy:
      replicas: ${ANNOR_WORKERS:-2}
    healthcheck:
      <<: *checks
      test: [CMD, sh, -c, "find /tmp/heartbeat -mmin -1 | grep -q ."]

  postgresql:
    image: postgres:15
    restart: unless-stopped
    shm_size: 256m
    environment:
      POSTGRES_USER: annor
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes:
      - postgresql:/var/lib/postgresql/data
    healthcheck:
      <<: *checks
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, annor]

  # Its messages only wake workers, so it keeps nothing.
  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --save, "", --requirepass, "${REDIS_PASSWORD:?set it in .env}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?set it in .env}
    healthcheck:
      <<: *checks
      test: [CMD, sh, -c, "redis-cli ping | grep -q PONG"]

  cassandra:
    image: cassandra:5.0
    restart: unless-stopped
    # The image has no variables for asking for a password, or for freeing the space of a dropped generation.
    command:
      - bash
      - -c
      - >-
        sed -i 's/AllowAllAuthenticator/PasswordAuthenticator/; s/^auto_snapshot: true/auto_snapshot: false/'
        /etc/cassandra/cassandra.yaml && exec docker-entrypoint.sh cassandra -f
    environment:
      MAX_HEAP_SIZE: 2G
      HEAP_NEWSIZE: 400M
      PASSWORD: ${CASSANDRA_PASSWORD:?set it in .env}
    volumes:
      - cassandra:/var/lib/cassandra
    # A new node has the password "cassandra". This replaces it, and passes only once the new one works.
    healthcheck:
      <<: *checks
      test:
        - CMD-SHELL
        - >-
          cqlsh -u cassandra -p "$$PASSWORD" -e 'SELECT now() FROM system.local' ||
          { cqlsh -u cassandra -p cassandra -e "ALTER ROLE cassandra WITH PASSWORD = '$$PASSWORD'"; exit 1; }

volumes:
  data:
  models:
  postgresql:
  cassandra:
