"""Home Assistant's REST and WebSocket APIs, as far as the demo and the tests use them."""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Self

import httpx
from websockets.sync.client import ClientConnection, connect

from .process import Process, wait_for

DOMAIN = "tv_sound_detector"
_TIMEOUT_S = 120


class ApiError(Exception):
    """Home Assistant refused a request."""


class Subscription:
    """One WebSocket command's result, and the events that follow it."""

    def __init__(self, connection: ClientConnection, message: dict[str, Any]) -> None:
        self._connection = connection
        connection.send(json.dumps({"id": 1, **message}))
        reply = json.loads(connection.recv(_TIMEOUT_S))
        if not reply["success"]:
            raise ApiError(f"{message['type']}: {reply['error']}")
        self.result = reply["result"]

    def next_event(self, timeout_s: float = _TIMEOUT_S) -> Any:
        """Return the next event, or raise `TimeoutError`."""
        return json.loads(self._connection.recv(timeout_s))["event"]


class Api:
    """A client that is logged in as the owner once `onboard` has been called."""

    def __init__(self, url: str) -> None:
        self._url = url
        self._http = httpx.Client(base_url=url, timeout=_TIMEOUT_S, trust_env=False)
        self.tokens: dict[str, Any] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._http.close()

    def can_onboard(self) -> bool:
        """Return whether the start has come far enough to make the first user."""
        return self._http.get("/api/onboarding").is_success

    def has_started(self) -> bool:
        """Return whether every integration has been set up."""
        response = self._http.get("/api/config")
        return response.is_success and response.json()["state"] == "RUNNING"

    def onboard(self, username: str, password: str) -> None:
        """Make the owner and log in."""
        client = {"client_id": f"{self._url}/"}
        user = {"name": username.title(), "username": username, "password": password, "language": "en"}
        code = self.post("onboarding/users", client | user)["auth_code"]
        grant = {"grant_type": "authorization_code", "code": code}
        self.tokens = _json(self._http.post("/auth/token", data=client | grant))
        self.tokens |= {"hassUrl": self._url, "clientId": client["client_id"]}
        self.tokens["expires"] = (time.time() + self.tokens["expires_in"]) * 1000
        self._http.headers["Authorization"] = f"Bearer {self.tokens['access_token']}"

    def get(self, path: str) -> Any:
        """Return the JSON at `/api/<path>`."""
        return _json(self._http.get(f"/api/{path}"))

    def post(self, path: str, body: dict[str, Any]) -> Any:
        """Send JSON to `/api/<path>`, and return the reply."""
        return _json(self._http.post(f"/api/{path}", json=body))

    def delete(self, path: str) -> Any:
        """Delete what is at `/api/<path>`, and return the reply."""
        return _json(self._http.delete(f"/api/{path}"))

    @contextmanager
    def subscribe(self, kind: str, **fields: Any) -> Iterator[Subscription]:
        """Send a WebSocket command, and keep the connection for its events."""
        with connect(f"ws{self._url.removeprefix('http')}/api/websocket", proxy=None, max_size=None) as connection:
            connection.recv(_TIMEOUT_S)
            connection.send(json.dumps({"type": "auth", "access_token": self.tokens["access_token"]}))
            connection.recv(_TIMEOUT_S)
            yield Subscription(connection, {"type": kind, **fields})

    def command(self, kind: str, **fields: Any) -> Any:
        """Return the result of a WebSocket command."""
        with self.subscribe(kind, **fields) as subscription:
            return subscription.result

    def call(self, action: str, entity_id: str, **data: Any) -> None:
        """Perform an action such as `switch.turn_on`."""
        self.post(f"services/{action.replace('.', '/')}", {"entity_id": entity_id, **data})

    def state(self, entity_id: str) -> str:
        """Return an entity's state."""
        return str(self.get(f"states/{entity_id}")["state"])

    def wait_for_state(self, entity_id: str, state: str, timeout_s: float = 60) -> None:
        """Return once an entity has that state."""
        wait_for(f"{entity_id} to be {state}", lambda: self.state(entity_id) == state, timeout_s)

    def finish_flow(self, kind: str, step: dict[str, Any], *answers: dict[str, Any]) -> Any:
        """Answer the forms of a `flow` or an `options/flow`, and return what it made."""
        for answer in answers:
            step = self.post(f"config/config_entries/{kind}/{step['flow_id']}", answer)
        if step["type"] != "create_entry":
            raise ApiError(f"the flow did not finish: {step}")
        return step.get("result")

    def add_integration(self, domain: str, *answers: dict[str, Any]) -> str:
        """Set an integration up by hand, and return its entry's id."""
        step = self.post("config/config_entries/flow", {"handler": domain})
        return str(self.finish_flow("flow", step, *answers)["entry_id"])

    def accept_agent(self, agent: Process, *answers: dict[str, Any]) -> str:
        """Confirm the agent once it has been discovered, with no input unless given, and return its entry's id."""

        def discovered() -> Any:
            agent.running()
            flows = self.command("config_entries/flow/progress")
            return next((flow for flow in flows if flow["handler"] == DOMAIN), None)

        flow = wait_for("the agent to be discovered", discovered)
        # Opening the form, as the browser does, lists the satellites that were added since the discovery.
        step = self.get(f"config/config_entries/flow/{flow['flow_id']}")
        return str(self.finish_flow("flow", step, *answers or [{}])["entry_id"])

    def entity(self, entry_id: str, domain: str, key: str | None = None) -> str:
        """Return the id of an entry's entity in that domain, and with that translation key, once it has a state."""

        def find() -> str | None:
            present = {state["entity_id"] for state in self.get("states") if state["entity_id"].startswith(domain)}
            for entity in self.command("config/entity_registry/list"):
                ours = entity["config_entry_id"] == entry_id and key in (None, entity["translation_key"])
                if ours and entity["entity_id"] in present:
                    return str(entity["entity_id"])
            return None

        return wait_for(f"a {domain} entity ({key})", find)


def _json(response: httpx.Response) -> Any:
    if not response.is_success:
        raise ApiError(f"{response.url.path}: {response.status_code} {response.text}")
    return response.json()
