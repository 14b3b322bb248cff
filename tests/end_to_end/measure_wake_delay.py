"""Measures the delay that the smart gate adds to a person's request. It is no test, and runs only when named:

    .venvs/agent/bin/pytest -s tests/end_to_end/measure_wake_delay.py

A delay runs from the satellite's report of a wake to the first audio at the speech-to-text engine. Requests go by turns
through the smart gate and straight to the engine, and each one through the gate is set against the straight median.
"""

import time

import numpy as np
import pytest

from .devices.wyoming import TRANSCRIPT
from .pipelines import update_pipeline

REQUESTS = 60


@pytest.mark.timeout(1200)
def test_measure(api, speech, smart_home):
    delays_ms = {smart_home.stt: [], speech.stt: []}
    for _ in range(REQUESTS):
        for engine, delays in delays_ms.items():
            update_pipeline(api, stt_engine=engine)
            smart_home.say("wake_person", gain_db=6)
            woke_at = time.monotonic()
            smart_home.satellite.wake()
            assert smart_home.satellite.outcome() == TRANSCRIPT
            delays.append(1000 * (speech.first_audio_at - woke_at))
    # Every request through the gate was judged, and none merely passed on.
    api.wait_for_state(api.entity(smart_home.entry, "sensor", "wakes_allowed"), str(REQUESTS))

    added = np.array(delays_ms[smart_home.stt]) - np.median(delays_ms[speech.stt])
    median, high, highest = np.percentile(added, [50, 95, 100])
    print(f"\nAdded to {REQUESTS} requests, in ms: median {median:.0f}, 95th percentile {high:.0f}, most {highest:.0f}")
