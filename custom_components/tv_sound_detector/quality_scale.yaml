# A self-assessment. Home Assistant awards tiers only to its own integrations, so the manifest claims none.
rules:
  # Bronze
  action-setup: done
  appropriate-polling:
    status: exempt
    comment: The agent pushes its state.
  brands:
    status: done
    comment: The icon ships in the brand folder.
  common-modules: done
  config-flow: done
  config-flow-test-coverage: done
  dependency-transparency:
    status: exempt
    comment: There are no requirements.
  docs-actions: done
  docs-conditions: done
  docs-high-level-description: done
  docs-installation-instructions: done
  docs-removal-instructions: done
  docs-triggers: done
  entity-event-setup: done
  entity-unique-id: done
  has-entity-name: done
  runtime-data: done
  test-before-configure:
    status: done
    comment: Only agents with a valid announcement on the broker are offered. A TV entity needs no connection.
  test-before-setup:
    status: done
    comment: >-
      An agent's set-up is retried until MQTT is ready, except with a smart gate,
      whose speech-to-text entity must be there for the assistants that use it.
  unique-config-entry: done

  # Silver
  action-exceptions: done
  config-entry-unloading: done
  docs-configuration-parameters: done
  docs-installation-parameters: done
  entity-unavailable: done
  integration-owner:
    status: todo
    comment: The project has no public address yet, and so no code owner.
  log-when-unavailable: done
  parallel-updates: done
  reauthentication-flow:
    status: exempt
    comment: The MQTT integration holds the credentials.
  test-coverage: done

  # Gold
  devices: done
  diagnostics: done
  discovery: done
  discovery-update-info:
    status: exempt
    comment: An agent has no address; it is reached through the broker.
  docs-data-update: done
  docs-examples: done
  docs-known-limitations: done
  docs-supported-devices: done
  docs-supported-functions: done
  docs-troubleshooting: done
  docs-use-cases: done
  dynamic-devices:
    status: exempt
    comment: Each detector is a config entry of its own.
  entity-category: done
  entity-device-class: done
  entity-disabled-by-default:
    status: exempt
    comment: The readings that change often are needed for tuning, and are throttled instead.
  entity-translations: done
  exception-translations: done
  icon-translations: done
  reconfiguration-flow: done
  repair-issues: done
  stale-devices:
    status: done
    comment: An agent that is switched off looks like one that is gone, so the user deletes it.

  # Platinum
  async-dependency:
    status: exempt
    comment: There are no requirements.
  inject-websession:
    status: exempt
    comment: It makes no HTTP requests.
  strict-typing: done
