# Copy env.example to .env, fill it in, and run: docker compose up -d --build
name: enrich

x-enrich: &enrich
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  restart: unless-stopped
  init: true
  env_file: .env
  environment:
    ENRICH_PUBLIC_URL: https://${ENRICH_DOMAIN:?set ENRICH_DOMAIN in .env}
    # No port of the web service is published, so only Caddy can reach it.
    ENRICH_TRUSTED_PROXY: "*"
    DATABASE_URL: postgres://enrich:${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD in .env}@postgres/enrich
    CELERY_BROKER_URL: redis://redis:6379/0
  volumes:
    - data:/data
    - models:/models
  depends_on:
    postgres: { condition: service_healthy }
    redis: { condition: service_started }

services:
  caddy:
    image: caddy:2
    restart: unless-stopped
    ports: ["80:80", "443:443"]
    environment:
      ENRICH_DOMAIN: ${ENRICH_DOMAIN}
    volumes:
      - ./Caddyfile:/etc/caddy/Caddyfile:ro
      - certificates:/data
    depends_on: [web]

  web:
    <<: *enrich
    deploy:
      replicas: ${WEB_PROCESSES:-3}
    healthcheck:
      test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/health/ready')"]
      interval: 15s
      start_period: 60s

  # Imports and exports.
  worker:
    <<: *enrich
    command: [worker, --queues, default]

  # Gathering pictures from the web. One is enough: Wikimedia's limits set the pace.
  download-worker:
    <<: *enrich
    command: [worker, --queues, web]

  # Searches, which must not wait behind a long job.
  ask-worker:
    <<: *enrich
    command: [worker, --queues, ask]

  # Drafted alt text, which takes seconds and must not hold up searches.
  draft-worker:
    <<: *enrich
    command: [worker, --queues, draft]

  # Model work on the CPU. Set CPU_MODEL_WORKERS=0 when a GPU worker runs.
  model-worker:
    <<: *enrich
    command: [worker, --queues, gpu]
    cpu_shares: 256
    deploy:
      replicas: ${CPU_MODEL_WORKERS:-1}

  # One per GPU: copy this service and change the device id.
  gpu-worker:
    <<: *enrich
    profiles: [gpu]
    command: [worker, --queues, gpu]
    deploy:
      resources:
        reservations:
          devices:
            - { driver: nvidia, device_ids: ["0"], capabilities: [gpu] }

  postgres:
    image: postgres:17
    restart: unless-stopped
    shm_size: 256mb
    command: [postgres, -c, max_connections=200]
    environment:
      POSTGRES_USER: enrich
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, enrich]
      interval: 5s

  # Holds only wake-up calls, so it keeps nothing on disk.
  redis:
    image: redis:7.2
    restart: unless-stopped
    command: [redis-server, --save, ""]

volumes:
  certificates:
  data:
  database:
  models:
