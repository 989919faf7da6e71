import asyncio
import socket
from contextlib import asynccontextmanager

import uvicorn
from starlette.applications import Starlette

from ui.middleware import send_without_delay


def test_a_connection_to_a_socket_like_streamlits_sends_at_once():
    @asynccontextmanager
    async def lifespan(_):
        send_without_delay()
        yield

    server = uvicorn.Server(uvicorn.Config(Starlette(lifespan=lifespan), log_config=None))

    async def option_of_a_connection(listener):
        serving = asyncio.create_task(server.serve([listener]))
        while not server.started:
            await asyncio.sleep(0.01)
        with socket.create_connection(listener.getsockname()):
            while not server.server_state.connections:
                await asyncio.sleep(0.01)
            [connection] = server.server_state.connections
            option = connection.transport.get_extra_info("socket").getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)
        server.should_exit = True
        await serving
        return option

    with socket.create_server(("127.0.0.1", 0)) as listener:
        assert asyncio.run(asyncio.wait_for(option_of_a_connection(listener), 60))
