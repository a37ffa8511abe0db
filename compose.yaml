# `docker compose up` serves port 8501 to the network. docs/deploy.md explains the variables.
name: risklab

x-defaults: &defaults
  restart: unless-stopped
  init: true
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  ulimits:
    nofile: 65536
  logging:
    options: {max-size: 10m}

services:
  risklab:
    <<: *defaults
    build: .
    environment:
      URL_PREFIX: ${URL_PREFIX:-}
      STREAMLIT_SERVER_CORS_ALLOWED_ORIGINS: ${PUBLIC_ORIGIN:-}
    tmpfs: ["/tmp:size=64m,mode=1777"]
    networks: [backend]
    deploy:
      replicas: ${REPLICAS:-1}
      resources:
        limits: {memory: 3g}

  nginx:
    <<: *defaults
    image: nginx:stable-alpine
    user: "101"
    entrypoint: [nginx, -e, stderr, -p, /tmp, -c, /etc/nginx/nginx.conf, -g, "daemon off;"]
    volumes: ["./deploy/nginx.conf:/etc/nginx/nginx.conf:ro"]
    tmpfs: ["/tmp:size=512m,mode=1777"]
    ports: ["${LISTEN:-8501}:8080"]
    networks: [backend, default]
    depends_on:
      risklab: {condition: service_healthy, restart: true}

networks:
  backend:
    internal: true # no route to the internet
