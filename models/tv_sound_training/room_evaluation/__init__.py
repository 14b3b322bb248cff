"""Measures learning the room and "who spoke" in simulated homes: `python -m tv_sound_training.room_evaluation`."""
