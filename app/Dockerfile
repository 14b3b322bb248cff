# The agent's own image with another command. The Supervisor passes the version of config.yaml.
ARG IMAGE=ghcr.io/OWNER/tv-sound-detector
ARG BUILD_VERSION=latest
FROM ${IMAGE}:${BUILD_VERSION}

# Only root can read the Supervisor's options. The command then changes to the image's user, before it listens.
USER root
CMD ["home-assistant-app"]
