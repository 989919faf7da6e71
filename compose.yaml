# Two app processes on one PostgreSQL, behind nginx. docs/deploying.md says what to set first.
name: policydesk

x-app: &app
  build: .
  restart: unless-stopped
  environment:
    POLICYDESK_DATABASE_URL: postgresql://policydesk@database/policydesk
    PGPASSWORD: ${POSTGRES_PASSWORD:?Put POSTGRES_PASSWORD in .env}
  # In a container, localhost is the container. This names the host, for Ollama.
  extra_hosts: ["host.docker.internal:host-gateway"]
  secrets:
    - source: settings
      target: /home/desk/.streamlit/secrets.toml
  depends_on:
    database:
      condition: service_healthy

services:
  app1:
    <<: *app
    volumes: [home1:/data, models:/cache, rclone:/rclone]

  app2:
    <<: *app
    volumes: [home2:/data, models:/cache, rclone:/rclone]

  database:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: policydesk
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Put POSTGRES_PASSWORD in .env}
    volumes: [database:/var/lib/postgresql/data]
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=policydesk]
      interval: 5s
      retries: 20

  nginx:
    image: nginx:stable-alpine
    restart: unless-stopped
    # Plain HTTP, so only for what ends TLS on this host.
    ports: ["127.0.0.1:8080:8080"]
    environment:
      LISTEN: "8080"
      APP_1: app1:8501
      APP_2: app2:8501
    volumes: [./deploy/nginx.conf.template:/etc/nginx/templates/default.conf.template:ro]
    # nginx looks the apps up once, so it restarts when they are replaced.
    depends_on:
      app1: { condition: service_healthy, restart: true }
      app2: { condition: service_healthy, restart: true }

secrets:
  settings:
    file: .streamlit/secrets.toml

volumes:
  database:
  home1:
  home2:
  models:
  rclone: # a folder, as rclone replaces its file whenever it renews a sign-in
