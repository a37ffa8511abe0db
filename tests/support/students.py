"""A simulated student, who opens pages and requests frames as the browser does."""

import asyncio
import json
import re
import uuid
from urllib.parse import urlencode, urlsplit

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import connect


class Student:
    """Use it with `async with`. It holds one websocket and one HTTP connection."""

    def __init__(self, url, origin=None):
        self.url, self.client_id = urlsplit(url), uuid.uuid4().hex
        if not self.url.hostname.startswith("127."):
            raise ValueError(f"url must be on loopback; got {url}")
        self.origin = origin or f"http://{self.url.netloc}"
        self._reader = self._writer = None

    async def __aenter__(self):
        self.socket = await connect(
            f"ws://{self.url.netloc}{self.url.path}/_stcore/stream",
            origin=self.origin,
            subprotocols=["streamlit"],
            open_timeout=120,
            close_timeout=1,
            ping_interval=None,
            max_size=None,
            proxy=None,
        )
        return self

    async def __aexit__(self, *_):
        await self.socket.close()
        if self._writer:
            self._writer.close()

    @staticmethod
    def make_page_request(address):
        message = BackMsg()
        request = message.rerun_script
        request.page_name, _, request.query_string = address.partition("?")
        return message

    async def open_page(self, address=""):
        """Return the page's HTML."""
        await self.socket.send(self.make_page_request(address).SerializeToString())
        return await self.receive_page()

    async def receive_page(self):
        html = None
        while True:
            message = ForwardMsg.FromString(await asyncio.wait_for(self.socket.recv(), 120))
            element = message.delta.new_element
            if element.HasField("exception"):
                raise RuntimeError(element.exception.message)
            if element.HasField("bidi_component"):
                html = json.loads(element.bidi_component.json)["html"]
            if message.HasField("script_finished"):
                return html

    async def fetch_frame_bytes(self, page, view, query, *, defers_studies=False):
        """Request a frame without an HTTP library, whose overhead would limit a load test."""
        if self._reader is None or self._reader.at_eof():
            address = self.url.hostname, self.url.port
            self._reader, self._writer = await asyncio.open_connection(*address)
        lines = [
            f"GET {self.url.path}/frame/{page}/{view}?{urlencode(query)} HTTP/1.1",
            f"Host: {self.url.netloc}",
            f"X-Client-Id: {self.client_id}",
            *["X-Defer-Studies: true"] * defers_studies,
        ]
        self._writer.write("\r\n".join([*lines, "", ""]).encode())
        try:
            head = await self._reader.readuntil(b"\r\n\r\n")
        except asyncio.IncompleteReadError, ConnectionResetError:  # the idle connection was closed
            self._reader = None
            return await self.fetch_frame_bytes(page, view, query, defers_studies=defers_studies)
        if not head.startswith(b"HTTP/1.1 200"):
            raise RuntimeError(head.partition(b"\r\n")[0])
        return await self._reader.readexactly(
            int(re.search(rb"(?i)content-length: (\d+)", head)[1])
        )

    async def fetch_final_frame(self, page, view, query):
        """Poll until the frame's simulations have finished."""
        while (frame := json.loads(await self.fetch_frame_bytes(page, view, query)))["poll_ms"]:
            await asyncio.sleep(frame["poll_ms"] / 1000)
        return frame
