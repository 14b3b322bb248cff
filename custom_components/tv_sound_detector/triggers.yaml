started: &sound
  target:
    entity:
      - integration: tv_sound_detector
        domain: binary_sensor
        device_class: sound
  fields:
    behavior:
      required: true
      default: each
      selector:
        automation_behavior:
          mode: trigger
    for:
      required: true
      default: "00:00:00"
      selector:
        duration:

stopped: *sound
