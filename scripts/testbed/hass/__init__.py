"""Programs that run in Home Assistant's environment, not the agent's."""
