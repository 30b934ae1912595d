# Postgres, Redis, the migration, the API and workers. docs/operations/operations.md has the steps.
name: consensa

x-consensa: &consensa
  build: .
  init: true
  restart: unless-stopped
  stop_grace_period: 40s
  volumes:
    - cache:/cache
  environment:
    PGPASSWORD: ${POSTGRES_PASSWORD:?Choose a password, and set POSTGRES_PASSWORD in .env}
    CONSENSA_DATABASE_URL: postgresql://consensa@postgres:5432/consensa
    CONSENSA_BROKER_URL: redis://redis:6379/0
    # Workers on one machine share its cores and memory, so each gets a part.
    CONSENSA_THREADS: ${CONSENSA_THREADS:-2}
    CONSENSA_MEMORY_LIMIT: ${CONSENSA_MEMORY_LIMIT:-4GB}
    CONSENSA_SHUTDOWN_GRACE: ${CONSENSA_SHUTDOWN_GRACE:-20}
    CONSENSA_CONCURRENCY: ${CONSENSA_CONCURRENCY:-}
    CONSENSA_HELPERS: ${CONSENSA_HELPERS:-}
    CONSENSA_TIME_LIMIT: ${CONSENSA_TIME_LIMIT:-}
    CONSENSA_LEASE: ${CONSENSA_LEASE:-}
    CONSENSA_SPLIT_SECONDS: ${CONSENSA_SPLIT_SECONDS:-}
    CONSENSA_OVERRUN_SECONDS: ${CONSENSA_OVERRUN_SECONDS:-}
    CONSENSA_UPLOAD_LIMIT: ${CONSENSA_UPLOAD_LIMIT:-}
    CONSENSA_REQUEST_LIMIT: ${CONSENSA_REQUEST_LIMIT:-}
    CONSENSA_BODY_TIMEOUT: ${CONSENSA_BODY_TIMEOUT:-}
    CONSENSA_ITEM_LIMIT: ${CONSENSA_ITEM_LIMIT:-}
    CONSENSA_QUEUE_LIMIT: ${CONSENSA_QUEUE_LIMIT:-}
    CONSENSA_RETENTION_DAYS: ${CONSENSA_RETENTION_DAYS:-}
    CONSENSA_CALLBACK_HOSTS: ${CONSENSA_CALLBACK_HOSTS:-}
  depends_on:
    migrate:
      condition: service_completed_successfully
    redis:
      condition: service_healthy

services:
  postgres:
    image: postgres:17
    restart: unless-stopped
    shm_size: 256mb
    environment:
      POSTGRES_USER: consensa
      POSTGRES_DB: consensa
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Choose a password, and set POSTGRES_PASSWORD in .env}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, consensa]
      interval: 5s
      retries: 20

  redis:
    image: redis:7
    restart: unless-stopped
    # It holds nothing that must survive.
    command: [redis-server, --save, ""]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s
      retries: 20

  migrate:
    <<: *consensa
    command: [consensa, migrate]
    restart: "no"
    depends_on:
      postgres:
        condition: service_healthy

  api:
    <<: *consensa
    command: [consensa, serve, --host, 0.0.0.0, --port, "8000"]
    ports:
      - ${CONSENSA_BIND:-127.0.0.1}:${CONSENSA_PORT:-8000}:8000
    healthcheck:
      test: [CMD, python, -c, "import httpx; httpx.get('http://127.0.0.1:8000/readyz', trust_env=False).raise_for_status()"]
      interval: 10s
      timeout: 10s
      start_period: 30s

  worker:
    <<: *consensa
    command: [consensa, worker]
    deploy:
      replicas: ${CONSENSA_WORKERS:-2}
    healthcheck:
      test: [CMD, consensa, worker, --check]
      interval: 60s
      timeout: 30s
      start_period: 30s

volumes:
  cache:
  database:
