# Scratchpad on PostgreSQL. See docs/teams.md.
services:
  scratchpad:
    build: .
    environment:
      SCRATCHPAD_DATABASE_URL: postgresql://scratchpad:${POSTGRES_PASSWORD}@postgres/scratchpad
      SCRATCHPAD_TOOLSETS: ${SCRATCHPAD_TOOLSETS:-core}
      # `scratchpad` is the name that other containers use.
      SCRATCHPAD_ALLOWED_HOSTS: scratchpad,${SCRATCHPAD_ALLOWED_HOSTS:-}
      MCP_API_KEYS: ${MCP_API_KEYS:-}
    ports:
      - 127.0.0.1:8001:8001
    depends_on:
      postgres:
        condition: service_healthy
    stop_grace_period: 30s
    restart: unless-stopped

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: scratchpad
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set it to letters and digits, such as from openssl rand -hex 24}
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, scratchpad]
      interval: 5s
    volumes:
      - postgres:/var/lib/postgresql/data
    restart: unless-stopped

volumes:
  postgres:
