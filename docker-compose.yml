# A fleet on one Docker host. `make up` writes the passwords to .env and starts it;
# docs/fleet.md has the rest.

x-leadfleet: &leadfleet
  build: .
  init: true
  env_file: .env
  environment:
    LEADFLEET_REDIS_URL: redis://:${REDIS_PASSWORD:?run make up, or set it in .env}@redis:6379/0
  depends_on:
    redis:
      condition: service_healthy

services:
  redis:
    image: redis:7.4-alpine
    user: redis
    restart: unless-stopped
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?run make up, or set it in .env}
    # The password goes in through standard input, so that no process listing shows it.
    command:
      - sh
      - -c
      - |
        exec redis-server --port 6379 --appendonly yes --appendfsync always \
          --maxmemory-policy noeviction --save "" - <<END
        requirepass "$$REDISCLI_AUTH"
        END
    healthcheck:
      test: [CMD-SHELL, "redis-cli -p 6379 ping | grep -q PONG"]
      interval: 2s
      timeout: 3s
      retries: 60
    volumes:
      - ledger:/data

  # More of them: docker compose up --detach --scale worker=4
  worker:
    <<: *leadfleet
    command: [worker]
    restart: unless-stopped
    stop_grace_period: 1m

  # Runs once, when asked: docker compose run --rm producer
  producer:
    <<: *leadfleet
    command: [enqueue, "${LIST:-leads.csv}"]
    profiles: [producer]
    pull_policy: build  # `up --build` passes over a service with a profile
    user: ${OWNER:-1000:1000}
    volumes:
      - ./data:/data

  flower:
    <<: *leadfleet
    command: [flower, --address, 0.0.0.0, --port, "5555"]
    restart: unless-stopped
    env_file: []
    environment:
      LEADFLEET_REDIS_URL: redis://:${REDIS_PASSWORD:?run make up, or set it in .env}@redis:6379/0
      LEADFLEET_FLOWER_PASSWORD: ${LEADFLEET_FLOWER_PASSWORD:?run make up, or set it in .env}
    ports:
      - 127.0.0.1:5555:5555

  review:
    <<: *leadfleet
    command: [review, --address, 0.0.0.0, --port, "8765"]
    restart: unless-stopped
    # It takes all of .env: the model of a new run, the key for drafting, the CRM's credentials.
    environment:
      LEADFLEET_REDIS_URL: redis://:${REDIS_PASSWORD:?run make up, or set it in .env}@redis:6379/0
      # A .env with no password for the page stops this service alone, which then names the fix.
      LEADFLEET_REVIEW_PASSWORD: ${LEADFLEET_REVIEW_PASSWORD:-}
      LEADFLEET_API_TOKEN: "${LEADFLEET_API_TOKEN:-}"
    ports:
      - 127.0.0.1:8765:8765

volumes:
  ledger:
