# The service with PostgreSQL and Redis. Its settings go into .env: see docs/install.md.
name: fixhunt

services:
  app:
    build: .
    restart: unless-stopped
    env_file: .env
    environment:
      DATABASE_URL: postgresql://fixhunt:${POSTGRES_PASSWORD:?Put a long random POSTGRES_PASSWORD into .env}@postgres/fixhunt
      REDIS_URL: redis://redis:6379/0
    ports:
      - 127.0.0.1:8731:8731 # for a proxy on the host
    volumes:
      - home:/var/lib/fixhunt
      - cache:/var/cache/fixhunt
    cap_drop: [ALL]
    pids_limit: 8192
    stop_grace_period: 1m
    depends_on:
      postgres:
        condition: service_healthy
      redis:
        condition: service_healthy

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: fixhunt
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, since the server that first fills the volume listens only on a socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=fixhunt]
      interval: 5s
      retries: 12

  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --save, ""] # the database holds every job
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s
      retries: 12

volumes:
  home:
  cache:
  database:
