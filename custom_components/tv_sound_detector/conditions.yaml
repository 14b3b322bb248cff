is_playing: &sound
  target:
    entity:
      - integration: tv_sound_detector
        domain: binary_sensor
        device_class: sound
  fields:
    behavior:
      required: true
      default: any
      selector:
        automation_behavior:
          mode: condition
    for:
      required: true
      default: "00:00:00"
      selector:
        duration:

is_not_playing: *sound
