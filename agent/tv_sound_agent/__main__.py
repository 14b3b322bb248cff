"""`python -m tv_sound_agent`."""

from .cli import main

main()
