"""A browser tab without the browser: it speaks Streamlit's protocol, with the same timers and message cache."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

from streamlit.proto.Alert_pb2 import Alert
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.Delta_pb2 import Delta
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosed

EMAIL_HEADER = "X-Forwarded-Email"
ANSWER = 'class="pd-answer'
READY = 'id="pd-ready"'


class SocketTab:
    def __init__(self, port: int, person: str) -> None:
        self.person = person
        self._address = f"127.0.0.1:{port}"

    async def open(self) -> None:
        """Begins a new conversation."""
        self._query = self._page = ""
        self._drawn: dict[tuple[int, ...], ForwardMsg] = {}  # by place in the page
        self._fresh: set[tuple[int, ...]] = set()  # the places that this script run has drawn
        self._fragments: list[str] = []  # those that this script run is for; none if it is for the whole page
        self._cache: dict[str, tuple[ForwardMsg, int]] = {}
        self._script_runs = self._cache_age = 0
        self._timers: dict[str, asyncio.Task[None]] = {}
        self._finished = asyncio.Event()
        self._socket = await connect(
            f"ws://{self._address}/_stcore/stream",
            origin=f"http://{self._address}",  # type: ignore[arg-type]
            subprotocols=["streamlit"],  # type: ignore[list-item]
            additional_headers={EMAIL_HEADER: self.person},
            proxy=None,
            max_size=None,
            ping_interval=None,
            open_timeout=60,
        )
        self._listening = asyncio.create_task(self._listen())
        await self._socket.send(self._rerun().SerializeToString())
        await self._until(lambda: self._chat_box() is not None)

    async def close(self) -> None:
        self._stop_timers(*self._timers)
        await self._socket.close()
        await self._listening

    async def ask(self, question: str) -> None:
        """Returns when the page shows the answer and takes the next question."""
        if (box := self._chat_box()) is None:
            raise ConnectionError("The page has no chat box.")
        message = self._rerun(box.fragment_id)
        widgets = message.rerun_script.widget_states.widgets
        widgets.add(id=box.new_element.chat_input.id).chat_input_value.data = question
        await self._socket.send(message.SerializeToString())
        await self._until(lambda: self._chat_box() is not None and ANSWER in self._html().partition(question)[2])

    async def content(self) -> str:
        return self._html()

    def shows_progress(self) -> bool:
        return any(message.delta.new_element.HasField("progress") for message in self._drawn.values())

    def _html(self) -> str:
        return "".join(self._drawn[place].delta.new_element.html.body for place in sorted(self._drawn))

    def _chat_box(self) -> Delta | None:
        boxes = (each.delta for each in self._drawn.values() if each.delta.new_element.HasField("chat_input"))
        return next(boxes, None) if READY in self._html() else None

    async def _until(self, shown: Callable[[], bool]) -> None:
        while not self._listening.done():
            await self._finished.wait()
            self._finished.clear()
            for element in (message.delta.new_element for message in self._drawn.values()):
                if element.HasField("exception") or element.alert.format == Alert.ERROR:
                    raise ConnectionError(f"The page shows an error: {element.alert.body or 'an exception'}")
            if shown():
                return
        raise ConnectionError("The server closed the connection.")

    def _rerun(self, fragment: str = "", is_poll: bool = False) -> BackMsg:
        message = BackMsg()
        state = message.rerun_script
        state.query_string, state.page_script_hash = self._query, self._page
        state.fragment_id, state.is_auto_rerun = fragment, is_poll
        state.cached_message_hashes.extend(self._cache)
        state.context_info.url, state.context_info.timezone = f"http://{self._address}/", "UTC"
        return message

    async def _listen(self) -> None:
        try:
            with suppress(ConnectionClosed):
                async for data in self._socket:
                    self._receive(ForwardMsg.FromString(data))
        finally:
            self._finished.set()

    def _receive(self, message: ForwardMsg) -> None:
        place, cached_as = tuple(message.metadata.delta_path), message.ref_hash
        if cached_as:
            message = self._cache[cached_as][0]
        if cached_as or message.metadata.cacheable:
            self._cache[message.hash] = (message, self._script_runs)
        match message.WhichOneof("type"):
            case "delta":
                self._drawn[place] = message
                self._fresh.add(place)
            case "new_session":
                self._fresh, self._fragments = set(), list(message.metadata.run.fragment_ids)
                if not self._fragments:
                    self._cache_age = message.new_session.config.max_cached_message_age
                    self._stop_timers(*self._timers)
            case "navigation":
                self._page = message.navigation.page_script_hash
            case "page_info_changed":
                self._query = message.page_info_changed.query_string
            case "auto_rerun" if (fragment := message.auto_rerun.fragment_id) not in self._timers:
                self._timers[fragment] = asyncio.create_task(self._poll(fragment, message.auto_rerun.interval))
            case "stop_auto_rerun":
                self._stop_timers(*message.stop_auto_rerun.fragment_ids)
            case "script_finished" if message.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN:
                self._drop_stale()
                self._finished.set()

    def _drop_stale(self) -> None:
        def outside_this_run(message: ForwardMsg) -> bool:
            return bool(self._fragments) and message.delta.fragment_id not in self._fragments

        self._script_runs += 1
        self._drawn = {at: each for at, each in self._drawn.items() if at in self._fresh or outside_this_run(each)}
        self._cache = {
            key: (each, used)
            for key, (each, used) in self._cache.items()
            if self._script_runs - used <= self._cache_age or outside_this_run(each)
        }

    async def _poll(self, fragment: str, seconds: float) -> None:
        """A browser's timer does not wait for the last reply."""
        with suppress(ConnectionClosed):
            while not self._listening.done():
                await asyncio.sleep(seconds)
                await self._socket.send(self._rerun(fragment, is_poll=True).SerializeToString())

    def _stop_timers(self, *fragments: str) -> None:
        for fragment in fragments:
            if timer := self._timers.pop(fragment, None):
                timer.cancel()
