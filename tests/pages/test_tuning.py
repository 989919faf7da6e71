import asyncio
import gc
import socket
from contextlib import asynccontextmanager

import uvicorn
from starlette.applications import Starlette
from streamlit import config, delta_generator, env_util
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.NewSession_pb2 import CustomThemeConfig
from streamlit.runtime import app_session
from streamlit.runtime.forward_msg_cache import populate_hash_if_needed

from ui import tuning


def test_a_connection_to_a_socket_like_streamlits_sends_at_once():
    @asynccontextmanager
    async def lifespan(_):
        tuning._send_without_delay()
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


def test_an_element_is_sent_without_reading_streamlits_settings_or_the_stack(monkeypatch):
    monkeypatch.setattr(delta_generator, "_use_warning_has_been_displayed", False)
    monkeypatch.setattr(env_util, "is_repl", lambda: reads.append("the stack"))
    reads, thresholds, read = [], gc.get_threshold(), config.get_option
    monkeypatch.setattr(config, "get_option", lambda key: reads.append(key) or read(key))
    monkeypatch.setattr(app_session, "_populate_theme_msg", app_session._populate_theme_msg)  # to be put back

    async def start():
        tuning.tune()

    asyncio.run(start())
    gc.set_threshold(*thresholds)
    reads.clear()
    delta_generator._maybe_print_use_warning()
    populate_hash_if_needed(ForwardMsg(delta={"new_element": {"text": {"body": "Hello"}}}))
    assert config.get_option("server.port") == read("server.port")
    assert reads == ["server.port"]


def test_the_theme_is_built_once_and_is_still_streamlits_own(monkeypatch):
    def theme():
        app_session._populate_theme_msg(whole := CustomThemeConfig())
        app_session._populate_theme_msg(whole.dark, "theme.dark")
        return whole

    monkeypatch.setattr(config, "get_options_for_section", lambda section: options.get(section, {}))
    options = {"theme.dark": {"primaryColor": "#14958a", "headingFontSizes": ["2rem"]}}
    own = theme()
    monkeypatch.setattr(app_session, "_populate_theme_msg", app_session._populate_theme_msg)  # to be put back
    tuning._build_theme_once()
    assert theme() == own and own.dark.primary_color
    options.clear()
    assert theme() == own
