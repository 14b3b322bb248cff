"""The voice gate: `muting` turns a satellite's wake word off, and `screening` judges each of its requests."""
