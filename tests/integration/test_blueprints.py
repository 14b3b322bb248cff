"""The blueprints in Home Assistant's own automation engine, beside players with the habits of real ones."""

import asyncio
import logging
import math
import shutil
from pathlib import Path
from unittest.mock import patch

import pytest
from homeassistant.components.media_player import MediaPlayerEntity, MediaPlayerEntityFeature, MediaPlayerState
from homeassistant.exceptions import HomeAssistantError
from homeassistant.setup import async_setup_component
from pytest_homeassistant_custom_component.common import (
    async_capture_events,
    async_fire_time_changed_exact,
    setup_test_component_platform,
)

BLUEPRINTS = Path(__file__).parents[2] / "blueprints"
SOUND, SATELLITE, PLAYER = "binary_sensor.tv_sound", "assist_satellite.lounge", "media_player.tv"
MINUTE = 60


class Player(MediaPlayerEntity):
    """`volume` is the truth inside the device, which Home Assistant learns `late_s` later."""

    _attr_name, _attr_should_poll, _attr_state = "TV", False, MediaPlayerState.ON
    _attr_supported_features = MediaPlayerEntityFeature.VOLUME_SET

    def __init__(self, volume=0.5, steps=100, rounding=round, late_s=0, optimistic=False):
        self.volume = self._attr_volume_level = volume
        self._steps, self._rounding, self._late_s, self._optimistic = steps, rounding, late_s, optimistic
        self.history = []

    async def async_set_volume_level(self, volume):
        if self.state == MediaPlayerState.OFF:
            raise HomeAssistantError("The TV is off")
        if self._optimistic:
            self._report(volume)
        self.volume = self._rounding(volume * self._steps) / self._steps
        self.history.append(self.volume)
        self.hass.loop.call_later(self._late_s, self._report, self.volume)

    def switch(self, state):
        self._attr_state = state
        self.async_write_ha_state()

    def _report(self, volume):
        self._attr_volume_level = volume
        self.async_write_ha_state()


class Room:
    """Never waits for Home Assistant's tasks to finish, since an automation in the middle of its run is one."""

    def __init__(self, hass, freezer):
        self.hass, self._freezer = hass, freezer

    async def wait(self, seconds, step=0.25):
        for _ in range(round(seconds / step)):
            await self._settle()
            self._freezer.tick(step)
            async_fire_time_changed_exact(self.hass)
        await self._settle()

    async def sound(self, state, seconds):
        self.hass.states.async_set(SOUND, state)
        await self.wait(seconds, step=10)

    async def satellite(self, state, seconds, entity_id=SATELLITE):
        self.hass.states.async_set(entity_id, state)
        await self.wait(seconds)

    async def save(self, blueprint, *inputs):
        """Save one automation for each set of inputs, as the editor does."""
        path = f"tv_sound_detector/{blueprint}.yaml"
        config = [{"id": str(n), "use_blueprint": {"path": path, "input": each}} for n, each in enumerate(inputs)]
        with patch("homeassistant.config.load_yaml_config_file", return_value={"automation": config}):
            await self.hass.services.async_call("automation", "reload", blocking=True)
        assert [state.state for state in self.hass.states.async_all("automation")] == ["on"] * len(inputs)

    async def lower_tv(self, player, *satellites):
        setup_test_component_platform(self.hass, "media_player", [player])
        assert await async_setup_component(self.hass, "media_player", {"media_player": {"platform": "test"}})
        await self.hass.async_block_till_done()
        self.hass.states.async_set(SOUND, "on")
        await self.save("lower_tv", *(lowering(satellite=each) for each in satellites or [SATELLITE]))
        return player

    async def played_for(self, *more_actions):
        await self.save("tv_played_for", {"tv_sound": SOUND, "actions": [{"event": "long_enough"}, *more_actions]})
        return async_capture_events(self.hass, "long_enough")

    async def _settle(self):
        for _ in range(40):
            await asyncio.sleep(0)


def lowering(**changes):
    return {"satellite": SATELLITE, "tv_sound": SOUND, "player": PLAYER} | changes


@pytest.fixture
async def room(hass, freezer, tmp_path, caplog):
    caplog.set_level(logging.WARNING)
    hass.config.config_dir = str(tmp_path)
    shutil.copytree(BLUEPRINTS, tmp_path / "blueprints")
    for domain in ("homeassistant", "scene", "automation"):
        assert await async_setup_component(hass, domain, {})
    await hass.async_block_till_done()
    hass.states.async_set(SOUND, "off")
    yield Room(hass, freezer)
    await hass.services.async_call("automation", "turn_off", {"entity_id": "all"}, blocking=True)
    assert not [record for record in caplog.get_records("call") if record.name.startswith("homeassistant.")]


@pytest.mark.parametrize(
    "habits",
    [
        {},
        {"volume": 8 / 15, "steps": 15},
        {"volume": 8 / 15, "steps": 15, "optimistic": True, "late_s": 1},
        {"volume": 9 / 15, "steps": 15, "rounding": math.floor},
        {"volume": 2 / 15, "steps": 15, "rounding": math.floor, "late_s": 1},
        {"volume": 0.6, "steps": 10, "rounding": math.floor},
        {"volume": 0.6, "late_s": 3},
        {"volume": 9 / 15, "steps": 15, "rounding": math.floor, "late_s": 10},
    ],
    ids=str,
)
@pytest.mark.parametrize(("request_s", "gap_s"), [(1, 1.5), (4, 1.5), (4, 8)])
async def test_each_request_lowers_the_tv_alike_and_the_volume_comes_back(hass, room, habits, request_s, gap_s):
    tv = await room.lower_tv(Player(**habits))
    before = tv.volume
    for _ in range(3):
        await room.satellite("listening", 0.5)
        await room.satellite("responding", request_s - 0.5)
        assert tv.volume == tv.history[0] < before
        await room.satellite("idle", gap_s)
        assert tv.volume == before
    await room.wait(20, step=1)
    assert tv.volume == before
    assert not hass.states.async_all("scene")


@pytest.mark.parametrize(
    ("habits", "chosen"), [({}, 0.8), ({}, 0.2), ({}, 0), ({"volume": 8 / 15, "steps": 15}, 3 / 15)], ids=str
)
async def test_a_volume_set_during_the_request_stays(room, habits, chosen):
    tv = await room.lower_tv(Player(**habits))
    await room.satellite("listening", 1)
    await tv.async_set_volume_level(chosen)
    await room.wait(1)
    for state in ("idle", "listening", "idle"):
        await room.satellite(state, 1)
    assert tv.volume == chosen


async def test_a_volume_set_between_two_requests_is_the_one_to_come_back(room):
    tv = await room.lower_tv(Player())
    await room.satellite("listening", 1)
    await room.satellite("idle", 1)
    await tv.async_set_volume_level(0.4)
    await room.satellite("listening", 1)
    await room.satellite("idle", 1)
    assert tv.history == [0.15, 0.5, 0.4, 0.12, 0.4]


async def test_saving_the_automation_during_a_request_loses_nothing(room):
    tv = await room.lower_tv(Player(8 / 15, steps=15, rounding=math.floor))
    await room.satellite("listening", 1)
    await room.save("lower_tv", lowering(percent=80))
    await room.wait(1)
    assert tv.volume == 2 / 15
    await room.satellite("idle", 1)
    assert tv.volume == 8 / 15


async def test_the_volume_comes_back_before_home_assistant_stops(hass, room):
    tv = await room.lower_tv(Player())
    await room.satellite("listening", 1)
    await hass.async_stop()
    assert tv.history == [0.15, 0.5]


async def test_a_tv_that_the_request_switched_off_gets_its_volume_back_when_it_is_on(room):
    tv = await room.lower_tv(Player())
    await room.satellite("listening", 1)
    tv.switch(MediaPlayerState.OFF)
    await room.satellite("idle", 1)
    await room.sound("off", 10 * MINUTE)
    await room.satellite("listening", 1)
    await room.satellite("idle", 1)
    tv.switch(MediaPlayerState.ON)
    await room.wait(1)
    assert tv.history == [0.15, 0.5]


async def test_overlapping_requests_to_two_satellites_end_at_the_first_volume(room):
    satellites = SATELLITE, "assist_satellite.kitchen"
    tv = await room.lower_tv(Player(), *satellites)
    for state in ("listening", "idle"):
        for satellite in satellites:
            await room.satellite(state, 1, satellite)
    await room.wait(20, step=1)
    assert (min(tv.history), tv.volume) == (0.15, 0.5)


async def test_a_duplicate_wake_or_a_silent_tv_changes_no_volume(room):
    tv = await room.lower_tv(Player())
    await room.satellite("listening", 0.25)
    await room.satellite("idle", 1)
    await room.sound("off", 10)
    await room.satellite("listening", 1)
    assert not tv.history


async def test_the_actions_run_when_the_tv_has_played_for_a_while(room):
    runs = await room.played_for()
    await room.sound("on", 29 * MINUTE)
    assert not runs
    await room.sound("on", 2 * MINUTE)
    assert len(runs) == 1


@pytest.mark.parametrize("dropout", [("unavailable", 5 * MINUTE), ("unknown", 20), ("off", 30)], ids=str)
@pytest.mark.parametrize("then", [[], [{"condition": "{{ false }}"}], [{"stop": "Done"}]], ids=str)
async def test_a_dropout_neither_restarts_the_count_nor_runs_the_actions_again(room, dropout, then):
    runs = await room.played_for(*then)
    for state in (("on", 20 * MINUTE), dropout, ("on", 11 * MINUTE)):
        await room.sound(*state)
    assert len(runs) == 1
    for state in (dropout, ("on", 31 * MINUTE)):
        await room.sound(*state)
    assert len(runs) == 1


@pytest.mark.parametrize("pause", [("off", 2 * MINUTE), ("unavailable", 16 * MINUTE)], ids=str)
async def test_a_break_starts_the_count_again(room, pause):
    runs = await room.played_for()
    for expected, minutes in ((0, 10), (0, 29), (1, 31), (2, 31)):
        await room.sound("on", minutes * MINUTE)
        await room.sound(*pause)
        assert len(runs) == expected


async def test_run_actions_in_the_editor_runs_them_at_once(hass, room):
    runs = await room.played_for()
    await room.sound("on", MINUTE)
    await hass.services.async_call("automation", "trigger", {"entity_id": "all"}, blocking=True)
    assert len(runs) == 1
