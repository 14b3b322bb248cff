"""The baseline: stock YAMNet on one thread, once per 0.975 s, on the first channel.

baseline.py YAMNET FILE...            prints a line after each file
baseline.py YAMNET --listen SOURCE    listens to a microphone through the agent's own capture
"""

import sys
import time
from contextlib import suppress

import numpy as np
import soundfile
from ai_edge_litert.interpreter import Interpreter

WINDOW = 15_600
model = Interpreter(sys.argv[1], num_threads=1)
model.allocate_tensors()
output = model.get_output_details()[0]["index"]


def classify(samples: object) -> float:
    """Return the best class's score."""
    model.set_tensor(0, np.ascontiguousarray(samples))
    model.invoke()
    return float(model.get_tensor(output).max())


def listen(name: str) -> None:
    """Wake once for each pass."""
    from tv_sound_agent.config import Config
    from tv_sound_agent.sources.audio_input import EndOfInput
    from tv_sound_agent.sources.choose import open_input

    source, heard = open_input(Config(input=name)), np.zeros(0, np.float32)
    with suppress(EndOfInput):
        while True:
            if block := source.read():
                heard = np.append(heard, block.rows([0])[0])
            while len(heard) >= WINDOW:
                classify(heard[:WINDOW])
                heard = heard[WINDOW:]
            time.sleep(min(WINDOW / 16_000, source.longest_wait_s))


if sys.argv[2] == "--listen":
    listen(sys.argv[3])
else:
    for file in sys.argv[2:]:
        blocks = soundfile.blocks(file, WINDOW, dtype="float32", always_2d=True, fill_value=0)
        print(max(classify(block[:, 0]) for block in blocks), flush=True)
