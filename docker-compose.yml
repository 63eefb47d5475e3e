# A whole match on a test LAN: `docker compose up`, or `npm run lan` without Docker. See docs/lan.md.
name: q3mesh

x-service: &service
  build: .
  init: true
  networks: [lan]
  security_opt: ['no-new-privileges:true']

# The LAN has no way out, so this keeps nothing secret.
x-rcon: &rcon
  Q3MESH_RCON_PASSWORD: test-lan

x-client: &client
  <<: *service
  depends_on:
    server: { condition: service_healthy }
    relay: { condition: service_healthy }
  environment:
    SERVER: server
    RELAY: relay
    Q3MESH_PRIVATE: ${PRIVATE:-0}
    # Each is one way, and holds in both directions.
    SERVER_DELAY_MS: ${SERVER_DELAY_MS:-25}
    SERVER_JITTER_MS: ${SERVER_JITTER_MS:-0}
    SERVER_LOSS_PERCENT: ${SERVER_LOSS_PERCENT:-0}
    PEER_DELAY_MS: ${PEER_DELAY_MS:-3}
    PEER_JITTER_MS: ${PEER_JITTER_MS:-0}
    PEER_LOSS_PERCENT: ${PEER_LOSS_PERCENT:-0}

services:
  server:
    <<: *service
    command: [node, dist/lab/lan/main.js, server]
    environment: *rcon
    healthcheck:
      test: [CMD, bash, lan/health.sh]
      # The server answers one address about once a second.
      interval: 2s
      timeout: 5s
      start_period: 60s

  relay:
    <<: *service
    command: [node, dist/lab/lan/main.js, relay]
    depends_on:
      server: { condition: service_healthy }
    environment: { <<: *rcon, SERVER: server }
    healthcheck:
      test: [CMD, bash, lan/health.sh, /healthz]
      interval: 2s
      timeout: 5s
      start_period: 60s

  player:
    <<: *client
    command: [node, dist/lab/lan/main.js, player]
    deploy: { replicas: 2 }

  plain:
    <<: *client
    command: [node, dist/lab/lan/main.js, plain]

  judge:
    <<: *service
    command: [node, dist/lab/lan/main.js, judge, server, relay, player, plain]
    depends_on: [server, relay, player, plain]
    environment:
      WAIT_SECONDS: ${WAIT_SECONDS:-60}
      MEASURE_SECONDS: ${MEASURE_SECONDS:-10}
      CAPTURE_FOLDER: /capture
    volumes:
      - { type: bind, source: '${CAPTURE_FOLDER:-./lan/out}', target: /capture, bind: { create_host_path: true } }
    # Docker makes the folder as root, and the image's user is nobody whom the host knows.
    post_start:
      - { user: root, command: [chmod, a+rwx, /capture] }

  guest:
    <<: *client
    profiles: [guest]
    command: [node, dist/lab/lan/main.js, guest, server, relay, player, plain]
    depends_on:
      server: { condition: service_healthy }
      relay: { condition: service_healthy }
      player: { condition: service_started }
      plain: { condition: service_started }
    # Docker publishes no port from an internal network.
    networks: [lan, door]
    ports: ['127.0.0.1:${GUEST_PORT:-27961}:27961/udp']

networks:
  lan: { internal: true }
  door: {}
