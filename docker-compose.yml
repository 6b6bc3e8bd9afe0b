# A whole cluster on one machine. docs/operators.md says how to make the .env
# that it needs; no password has a default.
name: rollbook

x-chain: &chain ${CHAIN:-52db9ba70e0cc0f6eaf7803dd07447a1f5477735fd3f661792ba94600c84e971} # drand quicknet

x-health: &health
  interval: 5s
  timeout: 6s
  retries: 6
  start_period: 1m

# NATS reads these values as configuration, hence the inner quotes.
x-nats-environment: &nats-environment
  NATS_LISTEN: '"0.0.0.0:4222"'
  NATS_CLUSTER_LISTEN: '"0.0.0.0:6222"'
  NATS_MONITOR: '"127.0.0.1:8222"'
  NATS_STORE: '"/data"'
  NATS_ROUTES: >-
    ["nats://route:${NATS_ROUTE_PASSWORD:?}@nats1:6222",
    "nats://route:${NATS_ROUTE_PASSWORD:?}@nats2:6222",
    "nats://route:${NATS_ROUTE_PASSWORD:?}@nats3:6222"]
  NATS_ROUTE_PASSWORD: '"${NATS_ROUTE_PASSWORD:?}"'
  NATS_LEDGER_PASSWORD: '"${NATS_LEDGER_PASSWORD:?}"'
  NATS_FRONT_PASSWORD: '"${NATS_FRONT_PASSWORD:?}"'
  NATS_MYSITE_PASSWORD: '"${NATS_MYSITE_PASSWORD:?}"'

x-nats: &nats
  image: nats:2.15.3-alpine
  command: [nats-server, --config, /etc/nats/rollbook.conf]
  restart: unless-stopped
  healthcheck:
    <<: *health
    test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8222/healthz"]

x-rollbook: &rollbook
  build: { context: ., dockerfile: deploy/Dockerfile, target: rollbook }
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  healthcheck:
    <<: *health
    test: [CMD, /usr/bin/rollbook, ready, "http://127.0.0.1:8080"]

x-ledger: &ledger
  <<: *rollbook
  command: [serve]
  environment:
    ROLLBOOK_DATA: /data
    ROLLBOOK_LISTEN: 0.0.0.0:8080
    ROLLBOOK_POLICY: /public/policy
    ROLLBOOK_LOG_FORMAT: json
    ROLLBOOK_NATS: nats://nats1:4222,nats://nats2:4222,nats://nats3:4222
    ROLLBOOK_NATS_USER: ledger
    ROLLBOOK_NATS_PASSWORD: ${NATS_LEDGER_PASSWORD:?}
    ROLLBOOK_NATS_GAMES_USER: front
    ROLLBOOK_NATS_GAMES_PASSWORD: ${NATS_FRONT_PASSWORD:?}
    ROLLBOOK_POSTGRES: postgres://rollbook:${POSTGRES_PASSWORD:?}@postgres:5432/rollbook
  stop_grace_period: 30s
  depends_on:
    nats1: { condition: service_healthy }
    nats2: { condition: service_healthy }
    nats3: { condition: service_healthy }
    postgres: { condition: service_started }
    witness: { condition: service_healthy }

services:
  setup:
    build: { context: ., dockerfile: deploy/Dockerfile, target: setup }
    command: [/ledger1, /ledger2, /witness, /public, "http://witness:8080"]
    environment:
      ORIGIN: ${ORIGIN:?the log's public name, such as dice.example.org/2027}
      CHAIN: *chain
      DRAND: ${DRAND:-}
    volumes: ["ledger1:/ledger1", "ledger2:/ledger2", "witness:/witness", "public:/public"]

  nats1:
    <<: *nats
    environment: { <<: *nats-environment, NATS_NAME: nats1 }
    ports: ["127.0.0.1:4221:4222"]
    volumes: ["nats1:/data", "./deploy/nats.conf:/etc/nats/rollbook.conf:ro"]
  nats2:
    <<: *nats
    environment: { <<: *nats-environment, NATS_NAME: nats2 }
    ports: ["127.0.0.1:4222:4222"]
    volumes: ["nats2:/data", "./deploy/nats.conf:/etc/nats/rollbook.conf:ro"]
  nats3:
    <<: *nats
    environment: { <<: *nats-environment, NATS_NAME: nats3 }
    ports: ["127.0.0.1:4223:4222"]
    volumes: ["nats3:/data", "./deploy/nats.conf:/etc/nats/rollbook.conf:ro"]

  postgres:
    image: postgres:15-alpine
    restart: unless-stopped
    environment:
      POSTGRES_USER: rollbook
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      <<: *health
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, rollbook]

  ledger1:
    <<: *ledger
    ports: ["127.0.0.1:8080:8080"]
    volumes: ["ledger1:/data", "public:/public:ro"]
  ledger2:
    <<: *ledger
    ports: ["127.0.0.1:8081:8080"]
    volumes: ["ledger2:/data", "public:/public:ro"]

  # A witness of your own guards against an old backup. Only other people's guard against you.
  witness:
    <<: *rollbook
    command: [witness, --data, /data, --logs, /public/logs, --listen, "0.0.0.0:8080"]
    volumes: ["witness:/data", "public:/public:ro"]
    depends_on:
      setup: { condition: service_completed_successfully }

  mirror:
    <<: *rollbook
    command: [mirror, "http://ledger1:8080", /data, --follow, --listen, "0.0.0.0:8080", --policy, /public/policy, --chain, *chain]
    ports: ["127.0.0.1:8082:8080"]
    volumes: ["mirror:/data", "public:/public:ro"]
    depends_on:
      ledger1: { condition: service_healthy }

volumes:
  nats1:
  nats2:
  nats3:
  postgres:
  ledger1:
  ledger2:
  witness:
  mirror:
  public:
