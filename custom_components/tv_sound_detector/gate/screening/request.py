"""One voice request, followed by the agents that hear the TV."""

import asyncio
import time
from collections.abc import AsyncGenerator, AsyncIterable, Callable, Sequence
from functools import partial

from ...agent import AgentCoordinator
from ...contract import Answer, WakeOrigin
from ..states import WakeReason

# A person who has pressed the button, or whose wake word was missed, has begun to speak by then.
REFUSE_AFTER_S = 3.0
# Answers come every 0.1 s. After this long without one, the agent's last answer no longer counts.
ANSWER_TIMEOUT_S = 1.0
# Home Assistant's default for the end of a command. A pause within a sentence is shorter.
SHORTEST_SILENCE_S = 0.7


class FollowedRequest:
    """Collects the agents' answers from the start of a request until `close`."""

    def __init__(self, agents: Sequence[AgentCoordinator]) -> None:
        self._answers: list[Answer | None] = [None] * len(agents)
        self._answered_at = [time.monotonic()] * len(agents)
        self._new_answer = asyncio.Event()
        self._unfollows = [agent.follow(partial(self._on_answer, index)) for index, agent in enumerate(agents)]

    def close(self) -> None:
        """Tell the agents to stop answering."""
        while self._unfollows:
            self._unfollows.pop()()

    async def async_judge(self) -> WakeReason:
        """Return as soon as a person is heard, and otherwise once the first seconds have been judged."""
        try:
            async with asyncio.timeout(REFUSE_AFTER_S + ANSWER_TIMEOUT_S):
                while (reason := self._reason()) is None:
                    self._new_answer.clear()
                    await asyncio.wait_for(self._new_answer.wait(), ANSWER_TIMEOUT_S)
        except TimeoutError:
            return WakeReason.NO_ANSWER
        return reason

    async def until_finished(
        self, audio: AsyncIterable[bytes], bytes_per_s: float, silence_s: float, on_finished: Callable[[float], None]
    ) -> AsyncGenerator[bytes]:
        """Yield the audio up to `silence_s` after the person has stopped, and then call back with its length."""
        silence_s = max(silence_s, SHORTEST_SILENCE_S)
        chunks: asyncio.Queue[bytes | None] = asyncio.Queue()

        async def read() -> None:
            received_s = 0.0
            try:
                async for chunk in audio:
                    chunks.put_nowait(chunk)
                    received_s += len(chunk) / bytes_per_s
                    if self._has_finished(received_s, silence_s):
                        on_finished(received_s)
                        return
            finally:
                chunks.put_nowait(None)

        # The audio is read as it comes, so that a slow engine still gets all that was said before the end.
        reader = asyncio.create_task(read())
        try:
            while (chunk := await chunks.get()) is not None:
                yield chunk
            await reader
        finally:
            reader.cancel()

    def _on_answer(self, index: int, answer: Answer) -> None:
        self._answers[index], self._answered_at[index] = answer, time.monotonic()
        self._new_answer.set()

    def _reason(self) -> WakeReason | None:
        sources = {answer.source for answer in self._answers if answer}
        if WakeOrigin.PERSON in sources:
            return WakeReason.PERSON
        if not all(answer and answer.elapsed_s >= REFUSE_AFTER_S for answer in self._answers):
            return None
        return WakeReason.TV_ONLY if sources == {WakeOrigin.TV} else WakeReason.UNSURE

    def _has_finished(self, received_s: float, silence_s: float) -> bool:
        """Return whether every agent has heard the silence, and the satellite's audio has come that far too."""
        return time.monotonic() - min(self._answered_at) < ANSWER_TIMEOUT_S and all(
            answer is not None
            and answer.quiet_s is not None
            and answer.quiet_s >= silence_s
            and received_s >= answer.elapsed_s - answer.quiet_s + silence_s
            for answer in self._answers
        )
