# The agent, for amd64 and aarch64. Debian, because LiteRT needs glibc.
ARG BASE=python:3.14-slim-trixie

FROM ${BASE} AS build
COPY . /source
RUN python3 -m venv --without-pip /opt/agent && python3 -m venv /opt/pip \
    && /opt/pip/bin/pip --python /opt/agent/bin/python install --no-cache-dir /source

FROM ${BASE}
LABEL org.opencontainers.image.title="TV Sound Detector" \
    org.opencontainers.image.source="https://github.com/OWNER/tv-sound-detector" \
    org.opencontainers.image.licenses="Apache-2.0 AND CC-BY-SA-4.0"
# A new volume takes the mode of /data. It is open to all, since the user must be the one who owns the sound server.
RUN apt-get update && apt-get install --yes --no-install-recommends ffmpeg pulseaudio-utils \
    && rm -rf /var/lib/apt/lists/* \
    && install --directory --mode=1777 /data
COPY --from=build /opt/agent /opt/agent
ENV PATH=/opt/agent/bin:/usr/sbin:/usr/bin \
    LANG=C.UTF-8 \
    HOME=/tmp \
    TV_SOUND_STATE_DIR=/data/state \
    XDG_CACHE_HOME=/data/cache
USER 1000:1000
VOLUME /data
# The start period allows for the first start, which downloads YAMNet.
HEALTHCHECK --interval=60s --timeout=20s --start-period=90s --retries=2 CMD ["tv-sound-agent", "health"]
ENTRYPOINT ["tv-sound-agent"]
CMD ["run"]
