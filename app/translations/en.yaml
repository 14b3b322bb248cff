configuration:
  microphones:
    name: Microphones
    description: >-
      Leave this empty to use the one microphone that is plugged in. Otherwise add an entry for each room.
      Each becomes its own device.
    fields:
      name:
        name: Name
        description: The name of the device in Home Assistant, such as Living room.
      input:
        name: Input
        description: >-
          A camera's address, such as rtsp://user:password@192.168.1.20/stream1, or the name of a microphone.
          Leave it empty for the input that is chosen under Audio.
      board:
        name: Microphone board
        description: Set this only if a microphone array is not recognised by its name.
      stream_ca_file:
        name: Camera certificate
        description: The name of a file in the ssl folder that holds the camera's own certificate.
      stream_verify:
        name: Verify the camera's certificate
        description: On unless you turn it off. It applies to encrypted addresses, such as https and rtsps.
  mqtt:
    name: MQTT broker
    description: Leave this empty to use the Mosquitto broker app. Otherwise enter an address, such as mqtt://192.168.1.10.
  mqtt_username:
    name: MQTT user name
    description: Only for a broker that you have entered above.
  mqtt_password:
    name: MQTT password
    description: Only for a broker that you have entered above.
  mqtt_ca_file:
    name: MQTT certificate authority
    description: For mqtts with a private authority, the name of its certificate's file in the ssl folder.
