"""The program that talks to PortAudio: `list` prints the inputs as JSON, `record INDEX CHANNELS` writes a WAV stream.

It runs apart from the agent because PortAudio lists devices only once, prints on standard error, and can hang
when a device is unplugged.
"""

import json
import os
import sys
import wave

import pyaudio

# The pipeline's own rate, which needs no resampling.
_WANTED_RATE = 16_000
# As often as the smart gate looks at new sound.
_READS_PER_S = 10


def _list(audio: pyaudio.PyAudio) -> None:
    devices = [dict(audio.get_device_info_by_index(index)) for index in range(audio.get_device_count())]
    for device in devices:
        host = audio.get_host_api_info_by_index(int(device["hostApi"]))
        # ALSA's default may well be the bare hardware, so there the user has to choose.
        device["default"] = host["type"] != pyaudio.paALSA and host["defaultInputDevice"] == device["index"]
    json.dump([device for device in devices if device["maxInputChannels"]], sys.stdout)


def _record(audio: pyaudio.PyAudio, index: int, wanted_channels: int) -> None:
    device = audio.get_device_info_by_index(index)
    for channels in (wanted_channels, int(device["maxInputChannels"])):
        for rate in (_WANTED_RATE, int(device["defaultSampleRate"]), 48_000):
            frames = rate // _READS_PER_S
            try:
                stream = audio.open(
                    rate, channels, pyaudio.paInt16, input=True, input_device_index=index, frames_per_buffer=frames
                )
            except OSError as error:
                refusal = error
                continue
            output = wave.open(sys.stdout.buffer, "wb")  # noqa: SIM115 - closing would seek in a pipe
            output.setparams((channels, 2, rate, 0, "NONE", ""))
            while True:
                output.writeframesraw(stream.read(frames, exception_on_overflow=False))
                sys.stdout.buffer.flush()
    raise refusal


def main() -> None:
    """Do what the arguments say. The last line on standard error is the cause of a failure."""
    audio = pyaudio.PyAudio()
    try:
        if sys.argv[1] == "list":
            _list(audio)
        else:
            _record(audio, int(sys.argv[2]), int(sys.argv[3]))
    except OSError as error:
        print(error.strerror or error, file=sys.stderr, flush=True)
        os._exit(1)


if __name__ == "__main__":
    main()
