# The image of every service in docker-compose.yml. See docs/lan.md.

# Debian 12, for its OpenArena. Its own Node, 18, is too old.
FROM node:24-bookworm-slim AS game
RUN apt-get update \
  && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
    openarena openarena-server libgl1 libegl1 libgl1-mesa-dri \
  && rm -rf /var/lib/apt/lists/*

FROM node:24-bookworm-slim AS build
WORKDIR /app
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts
COPY tsconfig.json ./
COPY src src
RUN npx tsc && npm prune --omit=dev --ignore-scripts

FROM game
WORKDIR /app
COPY --from=build --chown=node /app/package.json ./
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/dist dist
COPY --chown=node src/status/page src/status/page
COPY --chown=node captures/arena-demo.pcap.gz captures/
COPY --chown=node LICENSE ./
COPY --chown=node lan/health.sh lan/
USER node
CMD ["node", "dist/cli/main.js", "--help"]
