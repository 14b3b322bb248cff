"""The long-running agent.

`launch` starts one thread for each microphone. In it, `DetectionLoop` reads the `AudioInput`, feeds the `Pipeline`,
and gives each second's state to the `Publisher`, which sends it through the `MqttClient`.
"""
