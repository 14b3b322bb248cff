"""What the agent keeps between runs. A damaged file or a full disk never stops detection."""

import json
import logging
import uuid
from contextlib import suppress
from pathlib import Path

from .. import contract, storage
from ..contract import ContractError, Settings
from ..faults import LastingFault

_LOGGER = logging.getLogger(__name__)
_IDENTITY_VERSION = 1
_ID_LENGTH = 12


class StateDir:
    """The files in one microphone's state folder."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.identity_path = folder / "identity.json"
        self.room_path = folder / "room.json"
        self._settings_path = folder / "settings.json"
        self._unwritable = LastingFault("The state folder can be written again")

    def remove_temporary_files(self) -> None:
        """Remove the temporary files of writes that were cut short."""
        with suppress(OSError):
            storage.remove_temporary_files(self.folder)

    def identity(self) -> str:
        """Return the agent's id, made at the first call. It depends on no address and no name."""
        try:
            stored = json.loads(self.identity_path.read_text(encoding="utf-8-sig"))
            if contract.AGENT_ID.fullmatch(stored["id"]):
                return str(stored["id"])
            raise ValueError("the id has other characters than letters, digits, - and _")
        except FileNotFoundError, NotADirectoryError:
            pass
        except (OSError, ValueError, LookupError, TypeError) as error:
            _LOGGER.warning("%s cannot be used (%s); the agent takes a new identity", self.identity_path, error)
        fresh = uuid.uuid4().hex[:_ID_LENGTH]
        if self._write(self.identity_path, json.dumps({"version": _IDENTITY_VERSION, "id": fresh})):
            return fresh
        # A random id that cannot be stored would be a new device in Home Assistant after every restart.
        machine = ""
        with suppress(OSError):
            machine = Path("/etc/machine-id").read_text()
        return uuid.uuid5(uuid.NAMESPACE_URL, f"{machine}{self.folder!a}").hex[:_ID_LENGTH]

    def settings(self) -> Settings:
        """Return the stored settings, or the defaults."""
        try:
            return contract.decode(Settings, self._settings_path.read_bytes())
        except FileNotFoundError, NotADirectoryError:
            return Settings()
        except (OSError, ContractError) as error:
            _LOGGER.warning("%s cannot be used (%s); using the default settings", self._settings_path, error)
            return Settings()

    def save_settings(self, settings: Settings) -> bool:
        """Store settings for the next start, and return whether that worked."""
        return self._write(self._settings_path, contract.encode(settings))

    def _write(self, path: Path, text: str) -> bool:
        try:
            storage.write_atomically(path, f"{text}\n".encode())
        except OSError as error:
            self._unwritable.report(
                f"Cannot write to {self.folder} ({error.strerror}); detection goes on, but settings cannot change"
            )
            return False
        self._unwritable.clear()
        return True
