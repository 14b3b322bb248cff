open_gate:
  target:
    entity:
      - integration: tv_sound_detector
        domain: binary_sensor
  fields:
    minutes:
      default: 10
      selector:
        number:
          min: 0
          max: 1440
          mode: box
          unit_of_measurement: min
