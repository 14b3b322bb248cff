blueprint:
  name: When the TV has played for a while
  description: Runs your actions once TV sound has gone on for some time without a break.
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
    actions:
      name: Actions
      selector:
        action:

triggers:
  # A state trigger also counts from the moment an agent returns while the TV plays.
  - trigger: state
    entity_id: !input tv_sound
    to: "on"
    for: !input duration

actions: !input actions
