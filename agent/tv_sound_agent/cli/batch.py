"""Works through files, and goes on after a bad one."""

import sys
from collections.abc import Callable, Iterable

import typer

from ..errors import InputError


def for_each_file(files: Iterable[str], handle: Callable[[str], None]) -> None:
    """Handle every file, report those that cannot be read, and then exit with status 1 if there were any."""
    failed = False
    for file in files:
        try:
            handle(file)
        except InputError as error:
            print(f"Error: {error}", file=sys.stderr)
            failed = True
    if failed:
        raise typer.Exit(1)
