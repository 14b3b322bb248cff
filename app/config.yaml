name: TV Sound Detector
version: "0.2.0"
slug: tv_sound_detector
description: Hears whether a TV is playing, through a USB microphone or a camera
url: https://github.com/OWNER/tv-sound-detector
arch:
  - aarch64
  - amd64
homeassistant: "2026.7.0"
audio: true
services:
  - mqtt:need
map:
  - type: ssl
ulimits:
  # A core dump would put audio on the disk.
  core: 0
options:
  microphones: []
schema:
  microphones:
    - name: str(1,100)
      input: str?
      board: list(auto|none|respeaker-2mic|respeaker-4mic|respeaker-usb|xvf3800|respeaker-lite|satellite1)?
      stream_ca_file: str?
      stream_verify: bool?
  mqtt: str?
  mqtt_username: str?
  mqtt_password: password?
  mqtt_ca_file: str?
