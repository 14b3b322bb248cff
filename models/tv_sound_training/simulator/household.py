"""Chores, machines and the tone of a room."""

import numpy as np
from numpy.random import Generator

from tv_sound_agent.features import RATE, Floats

from . import dsp
from .rooms import RoomAcoustics
from .sounds import Clip, Sounds, excerpt, pick


def chores(rng: Generator, sounds: Sounds, room: RoomAcoustics, size: int) -> Floats:
    """Return (microphones, size) of household sound at 0 dB, from one or two places."""
    places = [room.response(room.spot(rng, dsp.log_uniform(rng, 0.3, 5))) for _ in range(rng.integers(1, 3))]
    track = np.zeros((len(places[0]), size), np.float32)
    for response in places:
        source, start, gap_s = np.zeros(size, np.float32), 0, dsp.log_uniform(rng, 0.05, 3)
        while start < size:
            if sounds.household and rng.random() < 0.8:
                length = min(int(dsp.log_uniform(rng, 1, 20) * RATE), size)
                sound = excerpt(rng, pick(rng, sounds.household), length, rng.uniform(0.7, 1.3))
            elif rng.random() < 0.5:
                sound = _machine(rng, min(int(rng.uniform(3, 30) * RATE), size))
            else:
                sound = _knocks(rng, int(rng.uniform(1, 5) * RATE))
            dsp.add(source, dsp.at_level(sound, rng.normal(0, 5)), start)
            start += len(sound) + int(rng.exponential(gap_s) * RATE)
        track += dsp.at_level(dsp.filtered(source, response), rng.normal(0, 4))
    return dsp.at_level(track, 0)


def repeated(rng: Generator, clip: Clip, size: int) -> Floats:
    """Return mono sound at 0 dB that goes on and on, such as ticks or snores, from excerpts of one clip."""
    track, start, speed = np.zeros(size, np.float32), 0, rng.uniform(0.85, 1.15)
    while start < size:
        length = int(rng.uniform(2, 5) * RATE)
        dsp.add(
            track, excerpt(rng, clip, length, speed * rng.uniform(0.98, 1.02)) * dsp.gain(rng.normal(0, 1.5)), start
        )
        start += length - dsp.STEP
    return dsp.at_level(track, 0)


def washer(rng: Generator, size: int) -> Floats:
    """Return a dishwasher or a washing machine in mono at 0 dB: water in a rhythm, a pump, and things that knock."""
    steps = size // dsp.STEP + 1
    rhythm = np.sin(np.arange(steps) * 2 * np.pi / rng.uniform(50, 300) + 0.5 * dsp.wander(rng, steps, 200))
    water = dsp.noise(rng, dsp.ripple(rng, 4, 1.5) - rng.uniform(0, 5) * dsp.OCTAVES.clip(-2), 1, size)[0]
    water = dsp.with_gains(water, rng.uniform(3, 10) * rhythm + rng.uniform(1, 5) * dsp.wander(rng, steps, 6))
    pump = _harmonics(rng, np.repeat(rng.uniform(45, 200) * (1 + 0.01 * rhythm), dsp.STEP)[:size])
    knocks = _knocks(rng, size) * dsp.gain(rng.uniform(-15, 8))
    return dsp.at_level(dsp.at_level(water, 0) + pump * dsp.gain(rng.uniform(-25, -3)) + knocks, 0)


def from_one_place(rng: Generator, room: RoomAcoustics, sound: Floats) -> Floats:
    """Return mono sound as it reaches the microphones at 0 dB, from a place as fixed as a TV's."""
    return dsp.at_level(dsp.filtered(sound, room.response(room.spot(rng, dsp.log_uniform(rng, 0.7, 5)))), 0)


def room_tone(rng: Generator, microphones: int, size: int) -> Floats:
    """Return (microphones, size) of steady noise at about 0 dB, alike at all microphones in the bass only."""
    curve = -rng.uniform(1, 7) * np.maximum(dsp.OCTAVES, -rng.uniform(2.5, 5)) + dsp.ripple(rng, rng.uniform(1, 4), 1.5)
    if rng.random() < 0.4:
        for _ in range(rng.integers(1, 6)):
            curve += dsp.peak(dsp.log_uniform(rng, 80, 6000), rng.uniform(5, 20), rng.uniform(0.01, 0.08))
    tone = np.repeat(dsp.noise(rng, curve, 1, size), microphones, axis=0)
    if microphones > 1:
        apart = dsp.high_pass(1500, 1)
        share = np.sqrt(np.sum(10 ** ((curve + apart) / 10)) / np.sum(10 ** (curve / 10)))
        tone += dsp.noise(rng, curve + apart, microphones, size) * float(2 * share)
    if rng.random() < 0.25:
        tone += _harmonics(rng, np.full(size, rng.choice([50, 60, 100, 120]))) * dsp.gain(rng.uniform(-10, 12))
    if rng.random() < 0.3:  # footfall and knocks that come through the furniture
        tone += dsp.filtered(_knocks(rng, size), dsp.filter_of(dsp.low_pass(150, 2))) * dsp.gain(rng.uniform(5, 25))
    return dsp.with_gains(tone, rng.uniform(0, 1.5) * dsp.wander(rng, size // dsp.STEP, 120))


def fan(rng: Generator, room: RoomAcoustics, size: int) -> Floats:
    """Return (microphones, size) of steady noise at 0 dB, from a place as fixed as a TV's."""
    air = dsp.noise(rng, dsp.ripple(rng, 3, 1.5) - 3 * dsp.OCTAVES.clip(-3), 1, RATE + size)
    return dsp.at_level(dsp.filtered(air, room.response(room.spot(rng, 2)))[:, RATE:], 0)


def _harmonics(rng: Generator, pitch_hz: dsp.Curve) -> Floats:
    cycle = np.zeros(513, complex)
    count = int(min(25, RATE / 2.2 / pitch_hz.max()))
    strengths = 10 ** (rng.normal(0, 8, count) / 20) / np.arange(1, count + 1) ** rng.uniform(0.3, 2.5)
    cycle[1 : count + 1] = strengths * np.exp(2j * np.pi * rng.random(count))
    table = np.fft.irfft(cycle, 8192).astype(np.float32)
    sound: Floats = table[(np.cumsum(pitch_hz) * (len(table) / RATE)).astype(int) % len(table)] / table.std()
    return sound


def _machine(rng: Generator, size: int) -> Floats:
    """Return a motor with its rush of air, or an appliance's beeps."""
    steps = size // dsp.STEP + 1
    if rng.random() < 0.2:
        on = (np.arange(steps) / rng.uniform(20, 150)) % 1 < rng.uniform(0.1, 0.6)
        return dsp.with_gains(_harmonics(rng, np.full(size, rng.uniform(800, 3500))), np.where(on, 0, -80))
    pitch_hz = dsp.log_uniform(rng, 45, 700) * (1 + dsp.log_uniform(rng, 0.0005, 0.05) * dsp.wander(rng, steps, 80))
    air = dsp.noise(rng, dsp.ripple(rng, 5, 1.5) - rng.uniform(-1, 5) * dsp.OCTAVES.clip(-3), 1, size)[0]
    return dsp.faded(air + _harmonics(rng, np.repeat(pitch_hz, dsp.STEP)[:size]) * dsp.gain(rng.uniform(-15, 8)), 0.2)


def _knocks(rng: Generator, size: int) -> Floats:
    """Return thuds, or the ring of crockery."""
    track, lowest_hz = np.zeros(size, np.float32), dsp.log_uniform(rng, 50, 2500)
    time = np.arange(RATE // 3, dtype=np.float32) / RATE
    modes_hz = np.minimum(lowest_hz * rng.uniform(1, 5, (6, 1)), 7800).astype(np.float32)
    modes = np.sin(2 * np.pi * modes_hz * time) * np.exp(-time / dsp.log_uniform(rng, 0.005, 0.07))
    for _ in range(1 + rng.poisson(size / RATE * dsp.log_uniform(rng, 0.2, 4))):
        knock = rng.random(6, np.float32) @ modes
        knock[:80] += rng.standard_normal(80, np.float32)
        dsp.add(track, knock * dsp.gain(rng.normal(-8, 6)), int(rng.integers(size)))
    return track
