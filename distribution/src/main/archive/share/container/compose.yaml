# Three replicas on one host, which survive the loss of a container but not of that host. Copy this file to a folder, and there:
#
#   /opt/weft/share/scripts/make-secrets secrets weft-a weft-b weft-c
#   docker compose up -d
name: weft

x-replica: &replica
  image: weft
  restart: unless-stopped
  stop_grace_period: 60s
  mem_limit: 2g
  shm_size: 512m
  read_only: true
  # Native code for RDMA and shared memory is unpacked here.
  tmpfs: ["/tmp:exec,mode=1777"]
  cap_drop: [ALL]
  security_opt: [no-new-privileges]

x-environment: &environment
  WEFT_CONFIG: /etc/weft/weft.conf
  WEFT_REPLICAS: a=weft-a:7660,b=weft-b:7660,c=weft-c:7660
  # For commands such as: docker compose exec weft-a weft stat --user admin
  WEFT_URL: weft://localhost:7650?sslEnabled=true&trustStorePath=/etc/weft/ca.pem

services:
  weft-a:
    <<: *replica
    environment: {<<: *environment, WEFT_NAME: a}
    ports: ["127.0.0.1:7651:7650", "127.0.0.1:7681:7680"]
    volumes: ["a:/var/lib/weft", "sockets:/run/weft", "./secrets/node:/etc/weft:ro,z"]
  weft-b:
    <<: *replica
    environment: {<<: *environment, WEFT_NAME: b}
    ports: ["127.0.0.1:7652:7650", "127.0.0.1:7682:7680"]
    volumes: ["b:/var/lib/weft", "sockets:/run/weft", "./secrets/node:/etc/weft:ro,z"]
  weft-c:
    <<: *replica
    environment: {<<: *environment, WEFT_NAME: c}
    ports: ["127.0.0.1:7653:7650", "127.0.0.1:7683:7680"]
    volumes: ["c:/var/lib/weft", "sockets:/run/weft", "./secrets/node:/etc/weft:ro,z"]

volumes:
  a:
  b:
  c:
  # An application's container gets shared memory by mounting this as sockets:/run/weft:ro.
  sockets:
