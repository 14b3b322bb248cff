blueprint:
  name: Lower the TV during a voice request
  description: >-
    Lowers the TV while a satellite listens and replies, so that it can hear where your command ends.
    The volume is put back afterwards, unless you have changed it meanwhile. A TV that was switched off
    gets its volume back when it is next on.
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

# A run can be cut off at any step, by the next request or by saving the automation. So the volumes are kept outside it,
# in the name of a temporary scene such as scene.tv_lowered_from_0_5_to_0_15, where the next run finds them.
mode: restart

variables:
  satellite: !input satellite
  player: !input player
  percent: !input percent
  busy: [listening, processing, responding]
  # The most by which a player misses the volume that it was given: one step, if it has only ten.
  largest_step: 0.1
  prefix: "{{ player.split('.')[1] }}_lowered_from_"
  scenes: "{{ states.scene | map(attribute='entity_id') | select('match', 'scene.' ~ prefix) | list }}"

triggers:
  - trigger: state
    id: request
    entity_id: !input satellite
    to: listening
    # When two satellites hear one wake word, the second one's request is over by then.
    for:
      milliseconds: 300
  - trigger: event
    event_type: automation_reloaded
  - trigger: homeassistant
    id: shutdown
    event: shutdown

conditions:
  - or:
      - "{{ scenes | length > 0 }}"
      - and:
          - condition: trigger
            id: request
          - condition: state
            entity_id: !input tv_sound
            state: "on"

actions:
  - variables:
      request: "{{ trigger.id | default('') == 'request' }}"
      shutdown: "{{ trigger.id | default('') == 'shutdown' }}"
      volume: "{{ state_attr(player, 'volume_level') }}"
      saved: >-
        {{ scenes[0].split(prefix)[1].split('_to_') | map('replace', '_', '.') | map('float') | list if scenes else [] }}
      # Any other volume is one that the user has chosen since.
      resume: "{{ saved | length > 0 and (volume in [none, saved[0]] or (volume - saved[1]) | abs < largest_step) }}"
      before: "{{ saved[0] if resume else volume | float(0) }}"
      lowered: "{{ saved[1] if resume else (before * percent / 100) | round(2) }}"
      scene: "{{ (prefix ~ before ~ '_to_' ~ lowered) | replace('.', '_') }}"
  - action: scene.delete
    target:
      entity_id: "{{ scenes }}"
  - condition: "{{ lowered < before and (request or resume) }}"
  - action: scene.create
    data:
      scene_id: "{{ scene }}"
      entities: "{{ {player: {'state': 'unknown', 'volume_level': before} } }}"

  - alias: Lower the volume
    if: "{{ request and volume is not none }}"
    then:
      - action: media_player.volume_set
        target:
          entity_id: !input player
        data:
          volume_level: "{{ lowered }}"
        # A player that answers too late may still have obeyed.
        continue_on_error: true
  - alias: Wait for the player to report the step that it chose
    wait_template: >-
      {% set now = state_attr(player, 'volume_level') | float(-1) %}
      {{ shutdown or states(satellite) not in busy or (now != before and (now - lowered) | abs < largest_step) }}
    timeout:
      seconds: 15
  - variables:
      missed_by: "{{ (state_attr(player, 'volume_level') | float(-1) - lowered) | abs }}"
      # At least half of one step in 15, since some players report what they were given, and correct it later.
      tolerance: "{{ [0.035, missed_by + 0.001, largest_step] | median }}"
  - alias: Wait for the end of the request
    wait_template: "{{ shutdown or states(satellite) not in busy }}"
    timeout:
      minutes: 2
  - alias: Wait for a player that is off or away
    wait_template: "{{ shutdown or state_attr(player, 'volume_level') is not none }}"

  - alias: Put the volume back, unless the user has changed it
    if: >-
      {% set now = state_attr(player, 'volume_level') | float(-1) %}
      {{ now == before or (now - lowered) | abs < tolerance }}
    then:
      - action: media_player.volume_set
        target:
          entity_id: !input player
        data:
          volume_level: "{{ before }}"
      - alias: Keep the scene while a slow player may still report the lowered volume
        delay:
          seconds: "{{ 0 if shutdown else 15 }}"
  - action: scene.delete
    target:
      # The automation of another satellite may have deleted it.
      entity_id: "{{ expand('scene.' ~ scene) | map(attribute='entity_id') | list }}"
