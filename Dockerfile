FROM node:20-bookworm-slim AS build
WORKDIR /app
COPY . .
RUN node scripts/prepare.mjs && npm prune --omit=dev --ignore-scripts && rm -rf .next/cache && chmod +x dist/cli.js

FROM node:20-bookworm-slim
RUN apt-get update \
  && apt-get install -y --no-install-recommends bubblewrap tini \
  && rm -rf /var/lib/apt/lists/* \
  && install -d -o node -g node -m 700 /data \
  && ln -s /app/dist/cli.js /usr/local/bin/mortise
COPY --from=build /app /app
USER node
ENV MORTISE_HOST=0.0.0.0 MORTISE_DATA_DIR=/data
VOLUME /data
EXPOSE 3000
HEALTHCHECK CMD ["node", "-e", "fetch(`http://127.0.0.1:${process.env.PORT || 3000}/healthz`).then((r) => process.exit(r.ok ? 0 : 1))"]
ENTRYPOINT ["tini", "--", "mortise"]
