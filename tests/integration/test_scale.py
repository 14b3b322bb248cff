"""What many agents, and long idle hours, cost Home Assistant."""

import asyncio
import logging
import random

import pytest
from homeassistant import block_async_io
from homeassistant.components.recorder import get_instance
from homeassistant.components.recorder.db_schema import Base
from homeassistant.components.recorder.util import session_scope
from homeassistant.setup import async_setup_component
from paho.mqtt.publish import multiple
from pytest_homeassistant_custom_component.common import MockConfigEntry
from pytest_homeassistant_custom_component.components.recorder.common import async_wait_recording_done

from custom_components.tv_sound_detector.const import DOMAIN
from custom_components.tv_sound_detector.contract import (
    HEARTBEAT_S,
    Info,
    MicrophoneHealth,
    Reason,
    State,
    Topic,
    encode,
)
from custom_components.tv_sound_detector.discovery import async_find_agents
from testbed import LOOPBACK
from testbed.broker import Broker

AGENTS = [f"room-{number}" for number in range(50)]


async def until(condition):
    async with asyncio.timeout(120):
        while not condition():
            await asyncio.sleep(0.05)


@pytest.fixture
def broker(tmp_path, socket_enabled):
    with Broker(tmp_path) as broker:
        yield broker


async def test_fifty_agents_on_a_real_broker_do_not_block_the_loop(
    broker, hass, enable_custom_integrations, mock_hass_config, disable_block_async_io, monkeypatch, caplog
):
    async def publish(topic, payload_of, retain=False):
        messages = [(topic.of(agent), payload_of(agent), 1, retain) for agent in AGENTS]
        await hass.async_add_executor_job(multiple, messages, LOOPBACK, broker.port)

    def sensors():
        return [state.state for state in hass.states.async_all("binary_sensor")]

    await publish(Topic.INFO, lambda agent: encode(Info(agent)), retain=True)
    await publish(Topic.STATUS, lambda _: "online", retain=True)
    mqtt = MockConfigEntry(domain="mqtt", version=2, data={"broker": LOOPBACK, "port": broker.port, "protocol": "5"})
    mqtt.add_to_hass(hass)
    assert await async_setup_component(hass, DOMAIN, {})
    # Under test, Home Assistant leaves file access out of its watch.
    monkeypatch.setattr(block_async_io, "_IN_TESTS", False)
    block_async_io.enable()

    flows = hass.config_entries.flow
    await until(lambda: len(flows.async_progress()) == len(AGENTS))
    for flow in flows.async_progress():
        await flows.async_configure(flow["flow_id"], {})
    await until(lambda: "unavailable" not in sensors())
    for playing, shown in ((True, "on"), (False, "off")):
        await publish(Topic.STATE, lambda _, playing=playing: encode(State(playing, 0.5)))
        await until(lambda shown=shown: sensors() == [shown] * len(AGENTS))

    removed = hass.config_entries.async_entries(DOMAIN)[0]
    await hass.config_entries.async_remove(removed.entry_id)
    assert removed.unique_id not in await async_find_agents(hass)
    await until(lambda: not flows.async_progress())

    def blocking_calls():
        return [record.getMessage() for record in caplog.records if "Detected blocking call" in record.getMessage()]

    assert not blocking_calls()
    assert not [record for record in caplog.records if record.levelno >= logging.ERROR]
    open(__file__).close()  # noqa: PTH123 - the watch must be able to fail
    assert blocking_calls()
    await hass.config_entries.async_unload(mqtt.entry_id)


@pytest.mark.parametrize("enable_statistics", [True])
async def test_an_idle_hour_adds_at_most_100_recorder_rows(recorder_mock, hass, home, agent, satellite):
    def count_rows():
        with session_scope(hass=hass, read_only=True) as session:
            return {table.name: session.query(table).count() for table in Base.metadata.sorted_tables}

    async def rows():
        await async_wait_recording_done(hass)
        counts = await get_instance(hass).async_add_executor_job(count_rows)
        # The recorder logs its own runs whatever the agents do.
        return sum(counts.values()) - counts["statistics_runs"]

    async def idle_for(seconds):
        """The worst case: every reading differs at every heartbeat."""
        for _ in range(seconds // HEARTBEAT_S):
            agent.state = State(
                False,
                noise.uniform(0, 0.3),
                round(noise.uniform(-80, -40), 1),
                noise.choice([Reason.TOO_QUIET, Reason.NO_MEDIA]),
                noise.choice([MicrophoneHealth.OK, MicrophoneHealth.CLIPPING]),
            )
            await home.wait(HEARTBEAT_S, step=HEARTBEAT_S)

    noise = random.Random(1)
    await home.add_engine()
    await home.gate(agent, satellite, mode="smart")
    await idle_for(600)
    before = await rows()
    await idle_for(3600)
    added = await rows() - before
    print(f"{added} recorder rows in an idle hour")
    assert 60 < added <= 100
