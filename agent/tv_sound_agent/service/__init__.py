"""The long-running agent: source -> pipeline -> MQTT, with its stored state."""
