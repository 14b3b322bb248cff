blueprint:
  name: Lower the TV during a voice request
  description: >-
    Lowers the TV while a satellite listens and replies, so that it can hear where your command ends.
    The volume is put back afterwards, unless you have changed it meanwhile.
  domain: automation
  source_url: https://github.com/OWNER/tv-sound-detector/blob/main/blueprints/automation/tv_sound_detector/lower_tv.yaml
  homeassistant:
    min_version: 2026.7.0
  input:
    satellite:
      name: Voice satellite
      selector:
        entity:
          filter:
            domain: assist_satellite
    tv_sound:
      name: TV sound sensor
      selector:
        entity:
          filter:
            integration: tv_sound_detector
            device_class: sound
    player:
      name: TV or receiver
      description: It must report its volume, and let it be set.
      selector:
        entity:
          filter:
            domain: media_player
            supported_features:
              - media_player.MediaPlayerEntityFeature.VOLUME_SET
    percent:
      name: Lowered volume
      description: As a share of the volume before the request.
      default: 30
      selector:
        number:
          min: 0
          max: 90
          unit_of_measurement: "%"

mode: queued

variables:
  satellite: !input satellite
  player: !input player
  percent: !input percent

triggers:
  - trigger: state
    entity_id: !input satellite
    to: listening
    # A wake that the smart gate refuses is over by then.
    for:
      milliseconds: 300

conditions:
  - condition: tv_sound_detector.is_playing
    target:
      entity_id: !input tv_sound

actions:
  - variables:
      before: "{{ state_attr(player, 'volume_level') | float(0) }}"
      lowered: "{{ (before * percent / 100) | round(2) }}"
  - condition: "{{ lowered < before }}"
  - action: media_player.volume_set
    target:
      entity_id: !input player
    data:
      volume_level: "{{ lowered }}"
  - wait_template: "{{ states(satellite) not in ['listening', 'processing', 'responding'] }}"
    timeout:
      minutes: 2
  # A slow player may still report the volume from before.
  - condition: >-
      {% set volume = state_attr(player, 'volume_level') | float(-1) %}
      {{ (volume - lowered) | abs < 0.025 or volume == before }}
  - action: media_player.volume_set
    target:
      entity_id: !input player
    data:
      volume_level: "{{ before }}"
