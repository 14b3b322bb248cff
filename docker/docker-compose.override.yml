# Put this file beside Linux Voice Assistant's docker-compose.yml. Compose then starts both, with one .env.
services:
  tv-sound-agent:
    image: ghcr.io/OWNER/tv-sound-detector:latest
    restart: unless-stopped
    network_mode: host
    # The owner of the sound server, as for Linux Voice Assistant.
    user: ${LVA_USER_ID:-1000}:${LVA_USER_GROUP:-1000}
    environment:
      PULSE_SERVER: ${LVA_PULSE_SERVER:-/run/user/1000/pulse/native}
      PULSE_COOKIE: ${LVA_PULSE_COOKIE:-/run/user/1000/pulse/cookie}
      TV_SOUND_INPUT: ${TV_SOUND_INPUT:-}
      TV_SOUND_NAME: ${TV_SOUND_NAME:-}
      TV_SOUND_MQTT: ${TV_SOUND_MQTT:?set it in .env to your broker, such as mqtt://192.168.1.10}
      TV_SOUND_MQTT_USERNAME: ${TV_SOUND_MQTT_USERNAME:-}
      TV_SOUND_MQTT_PASSWORD_FILE: /run/secrets/mqtt_password
    secrets:
      - mqtt_password
    volumes:
      - tv_sound_data:/data
      - ${LVA_XDG_RUNTIME_DIR:-/run/user/1000}:${LVA_XDG_RUNTIME_DIR:-/run/user/1000}:ro
    cap_drop:
      - ALL
    security_opt:
      - no-new-privileges:true
    ulimits:
      # A core dump would put audio on the disk.
      core: 0

secrets:
  mqtt_password:
    file: ./mqtt-password

volumes:
  tv_sound_data:
