blueprint:
  name: When the TV has played for a while
  description: >-
    Runs your actions once TV sound has gone on for some time, and not again until there has been a break.
    A detector that is away for under 15 minutes is no break. A restart of Home Assistant is one.
  domain: automation
  source_url: https://github.com/OWNER/tv-sound-detector/blob/main/blueprints/automation/tv_sound_detector/tv_played_for.yaml
  homeassistant:
    min_version: 2026.7.0
  input:
    tv_sound:
      name: TV sound sensor
      selector:
        entity:
          filter:
            integration: tv_sound_detector
            device_class: sound
    duration:
      name: For at least
      default:
        hours: 0
        minutes: 30
        seconds: 0
      selector:
        duration:
    shortest_break:
      name: Shortest break
      description: A shorter silence, such as a quiet scene, counts as playing.
      default:
        hours: 0
        minutes: 1
        seconds: 0
      selector:
        duration:
    actions:
      name: Actions
      selector:
        action:

# One run lasts from the start of the sound to the next break. Parallel, so that "Run actions" works meanwhile.
mode: parallel

variables:
  tv_sound: !input tv_sound
  by_hand: "{{ trigger.platform is none }}"

triggers:
  - trigger: state
    entity_id: !input tv_sound
    to: "on"

conditions:
  - "{{ this.attributes.current == 0 }}"

actions:
  - if: "{{ not by_hand }}"
    then:
      - wait_for_trigger: &break
          - trigger: state
            entity_id: !input tv_sound
            to: "off"
            for: !input shortest_break
          - trigger: template
            value_template: "{{ not has_value(tv_sound) }}"
            for:
              minutes: 15
        timeout: !input duration
      - if: "{{ wait.completed }}"
        then:
          - stop: There was a break before the time was up
      - wait_template: "{{ is_state(tv_sound, 'on') }}"
        timeout: !input shortest_break
        continue_on_timeout: false
  # Side by side, so that actions which fail or stop early do not end the run.
  - parallel:
      - if: "{{ not by_hand }}"
        then:
          - wait_for_trigger: *break
      - sequence: !input actions
