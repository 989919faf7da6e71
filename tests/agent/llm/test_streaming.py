"""What holds for both providers, through their real SDKs."""

import asyncio
import ssl
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import repeat

import pytest

from agent.errors import BrokenCall
from agent.llm import chat_model, sending
from agent.llm.base import Written
from agent.llm.sending import pause
from agent.records import Message
from agent.settings import load_settings
from tests.support.certificates import self_signed
from tests.support.model_server import KEY, ModelServer, Raw, Streamed, error, whole

HELLO = [Message(role="user", content="Hello")]
PATIENCE_S = 30
pytestmark = pytest.mark.parametrize("provider", ["gemini", "openai"])


class Stopped(BaseException):
    pass


def model_at(server, provider, **settings):
    return chat_model(load_settings({**server.environ(provider), "POLICYDESK_API_KEY": KEY, **settings}))


def stop_when(reached):
    def watch(written):
        if reached(written):
            raise Stopped

    return watch


@pytest.fixture
def private_certificate(tmp_path):
    return self_signed(tmp_path)


def test_the_reply_is_watched_as_it_grows_on_the_callers_thread(provider):
    go_on, seen, threads = threading.Event(), [], set()

    def watch(written):
        seen.append(written.text)
        threads.add(threading.current_thread())
        if written.text == "วันลา\u2028 ":
            go_on.set()

    with ModelServer(Streamed(["วันลา\u2028 ", go_on, "fifteen days"])) as server:
        completion = model_at(server, provider).complete(HELLO, {}, watch)
    assert go_on.is_set() and threads == {threading.current_thread()}
    assert seen[-1] == completion.text == "วันลา\u2028 fifteen days"
    assert min(completion.calls[0].input_tokens, completion.calls[0].output_tokens) > 0


def test_not_even_half_a_key_is_shown(provider):
    go_on, seen = threading.Event(), set()

    def watch(written):
        seen.add(written.text)
        if written.text:
            go_on.set()

    with ModelServer(Streamed([f"It is {KEY[:12]}", go_on, KEY[12:]])) as server:
        model_at(server, provider).complete(HELLO, {}, watch)
    assert seen - {""} == {"It is ", "It is [key hidden]"}


def test_stopping_before_the_headers_hangs_up(provider):
    with ModelServer("{}", delay=600) as server:
        with pytest.raises(Stopped):
            model_at(server, provider).complete(HELLO, {}, stop_when(lambda _: server.requests))
        assert server.hung_up.wait(PATIENCE_S)


def test_stopping_midway_hangs_up(provider):
    with ModelServer(Streamed(["So far", threading.Event()])) as server:
        with pytest.raises(Stopped):
            model_at(server, provider).complete(HELLO, {}, stop_when(lambda written: written.text))
        assert server.hung_up.wait(PATIENCE_S)


def test_the_wait_between_attempts_can_be_stopped(provider, monkeypatch):
    waiting = []
    monkeypatch.setattr(sending, "pause", lambda *how: waiting.append(how) or pause(*how))
    with ModelServer(error(429, "Slow down")) as server, pytest.raises(Stopped):
        model_at(server, provider).complete(HELLO, {}, stop_when(lambda written: waiting and written == Written()))
    assert len(server.requests) == 1


def test_silence_times_out_and_names_the_setting(provider):
    with ModelServer("{}", Streamed(["So far", threading.Event()])) as server:
        model_at(server, provider).complete(HELLO, {})  # the SDK is loaded
        with pytest.raises(BrokenCall, match=r"nothing for 2 seconds.*POLICYDESK_MODEL_TIMEOUT") as caught:
            model_at(server, provider, POLICYDESK_MODEL_TIMEOUT="2").complete(HELLO, {})
        assert server.hung_up.wait(PATIENCE_S)
    assert [call.reply for call in caught.value.calls] == ["So far"]


def test_a_reply_that_keeps_coming_outlasts_the_timeout(provider):
    def slowly():
        for _ in range(25):
            threading.Event().wait(0.1)
            yield "."

    with ModelServer("{}", Streamed(slowly())) as server:
        model_at(server, provider).complete(HELLO, {})
        assert model_at(server, provider, POLICYDESK_MODEL_TIMEOUT="2").complete(HELLO, {}).text == "." * 25


def test_a_model_that_writes_for_ever_is_cut_short(provider):
    with ModelServer(Streamed(repeat("and so on " * 500))) as server:
        assert model_at(server, provider).complete(HELLO, {}).cut_short
        assert server.hung_up.wait(PATIENCE_S)


@pytest.mark.parametrize("ends", ["closed", "cut"])
def test_a_stream_that_breaks_off_is_no_reply(provider, ends):
    with ModelServer(Streamed(['{"answer": "15"}'], ends)) as server, pytest.raises(BrokenCall, match="broke off"):
        model_at(server, provider).complete(HELLO, {})
    assert [request.streams for request in server.requests] == [True] * 3


def test_an_error_in_the_stream_is_no_reply(provider):
    with ModelServer(Streamed(["Half", error(503, "Busy").body]), "Whole") as server:
        assert [call.reply for call in model_at(server, provider).complete(HELLO, {}).calls] == ["Half", "Whole"]


def test_one_plain_body_is_read_as_ever(provider):
    with ModelServer(lambda request: whole(request, "All at once")) as server:
        [call] = model_at(server, provider).complete(HELLO, {}).calls
    assert (call.reply, call.output_tokens) == ("All at once", 2)


def test_inside_an_event_loop(provider):
    async def ask():
        return model_at(server, provider).complete(HELLO, {}).text

    with (
        ModelServer("Hi") as server,
        ThreadPoolExecutor(1) as pool,
    ):  # a browser test may have left a loop on this thread
        assert pool.submit(asyncio.run, ask()).result() == "Hi"


def test_fifty_at_once_share_their_certificates(provider, private_certificate, monkeypatch):
    context, root = private_certificate
    monkeypatch.setenv("SSL_CERT_FILE", root)
    everyone, loads = threading.Barrier(50, timeout=60), []

    def echo(request):
        everyone.wait()
        return request.messages[0][1]

    def ask(number):
        return model_at(server, provider).complete([Message(role="user", content=f"No. {number}")], {}).text

    with ModelServer("{}", echo, tls=context) as server, ThreadPoolExecutor(50) as pool:
        ask(0)
        for costly in ("load_verify_locations", "load_default_certs"):
            monkeypatch.setattr(ssl.SSLContext, costly, lambda *given, **named: loads.append(given))
        assert list(pool.map(ask, range(50))) == [f"No. {number}" for number in range(50)]
    assert not loads


def test_a_private_certificate_is_trusted_once_it_is_named(provider, private_certificate, monkeypatch):
    context, root = private_certificate
    monkeypatch.setenv("SSL_CERT_FILE", "missing.pem")
    with (
        ModelServer("Hi", tls=context) as server,
        pytest.raises(BrokenCall, match=r"not trusted.*this computer's trusted ones"),
    ):
        model_at(server, provider).complete(HELLO, {})
    assert not server.requests

    monkeypatch.setenv("SSL_CERT_FILE", root)
    with ModelServer("Hi", Streamed(["So far", threading.Event()]), tls=context) as server:
        assert model_at(server, provider).complete(HELLO, {}).text == "Hi"
        with pytest.raises(Stopped):
            model_at(server, provider).complete(HELLO, {}, stop_when(lambda written: written.text))
        assert server.hung_up.wait(PATIENCE_S)


def test_a_gateways_page_is_named_and_not_shown(provider):
    page = Raw(502, "<!DOCTYPE html><html><head><title>502 Bad Gateway</title></head><body><hr>nginx</body></html>")
    with ModelServer(page) as server, pytest.raises(BrokenCall, match="a web page, “502 Bad Gateway”") as caught:
        model_at(server, provider).complete(HELLO, {})
    assert "<" not in str(caught.value) and len(server.requests) == 3


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux keeps its store in a file")
def test_the_systems_store_is_trusted_also_when_a_file_is_named(provider, private_certificate, tmp_path, monkeypatch):
    context, root = private_certificate
    system = ssl.get_default_verify_paths()._replace(openssl_cafile=root)
    monkeypatch.setattr(ssl, "get_default_verify_paths", lambda: system)
    monkeypatch.setenv("SSL_CERT_FILE", self_signed(tmp_path, "Another")[1])
    with ModelServer("Hi", tls=context) as server:
        assert model_at(server, provider).complete(HELLO, {}).text == "Hi"
