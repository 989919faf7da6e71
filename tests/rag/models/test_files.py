"""Download and conversion, with a tiny made-up model and a stand-in for the hub."""

import hashlib
import json
import shutil
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from safetensors.numpy import save_file

from rag.models import LocalModels, local
from rag.models.catalogue import ENGLISH, SEARCH, ModelUnavailable
from rag.models.runtime import Embedder

WIDTH = 384  # as the real model's, so that its adapter fits
VOCABULARY = {"[UNK]": 0, "leave": 1, "pay": 2}


def write_model(folder):
    folder.mkdir(parents=True)
    chance = np.random.default_rng(1)
    shapes = {f"embeddings.{kind}_embeddings.weight": (n, WIDTH) for kind, n in [("word", 3), ("position", 64)]}
    shapes["embeddings.token_type_embeddings.weight"] = (2, WIDTH)
    linears = [f"attention.self.{part}" for part in ("query", "key", "value")]
    for name in [*linears, "attention.output.dense", "intermediate.dense", "output.dense"]:
        shape = {"intermediate.dense": (4 * WIDTH, WIDTH), "output.dense": (WIDTH, 4 * WIDTH)}.get(name, (WIDTH, WIDTH))
        shapes |= {f"encoder.layer.0.{name}.weight": shape, f"encoder.layer.0.{name}.bias": shape[:1]}
    for name in ["embeddings", "encoder.layer.0.attention.output", "encoder.layer.0.output"]:
        shapes |= {f"{name}.LayerNorm.weight": (WIDTH,), f"{name}.LayerNorm.bias": (WIDTH,)}
    weights = {name: chance.standard_normal(shape, np.float32) for name, shape in shapes.items()}
    save_file(weights, folder / "model.safetensors")
    sizes = {"vocab_size": 3, "num_hidden_layers": 1, "num_attention_heads": 2, "layer_norm_eps": 1e-12}
    (folder / "config.json").write_text(json.dumps({"model_type": "bert", **sizes}))
    pieces = {"unk_token": "[UNK]", "continuing_subword_prefix": "##", "max_input_chars_per_word": 100}
    tokenizer = {"model": {"type": "WordPiece", "vocab": VOCABULARY, **pieces}, "pre_tokenizer": {"type": "Whitespace"}}
    (folder / "tokenizer.json").write_text(json.dumps({"version": "1.0", "added_tokens": [], **tokenizer}))
    return folder


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.requests.append((self.command, self.path, dict(self.headers)))
        if self.server.fault == "drop":
            return b""
        path = self.server.folder / self.path.rpartition("/")[2]
        content = path.read_bytes() if path.is_file() else b""
        start = int(self.headers.get("Range", "0").removeprefix("bytes=").rstrip("-"))
        self.send_response(self.server.fault or (206 if start else 200 if content else 404))
        self.send_header("Content-Length", str(self.server.size or len(content) - start))
        self.send_header("X-Xet-Hash", "b" * 64)
        self.send_header("X-Xet-Refresh-Route", f"http://127.0.0.1:{self.server.server_port}/xet")
        self.send_header("ETag", hashlib.sha256(content).hexdigest())
        self.send_header("X-Repo-Commit", "a" * 40)
        self.end_headers()
        return content[start:]

    def do_GET(self):
        self.wfile.write(self.do_HEAD())

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def hub(tmp_path, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.folder, server.requests, server.fault = write_model(tmp_path / "hub"), [], None
        server.size = None
        monkeypatch.delenv("HF_HUB_DISABLE_XET", raising=False)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("HF_HOME", str(tmp_path / "hf"))
        monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hf" / "hub"))
        monkeypatch.setattr(local, "cache_folder", lambda: tmp_path / "cache")
        yield server
        server.shutdown()


def test_processes_that_start_at_once_download_once_and_later_ones_not_at_all(hub, tmp_path):
    told = []
    with ThreadPoolExecutor(2) as pool:
        [folder] = set(pool.map(lambda _: local.converted(ENGLISH, None, told.append), range(2)))
    assert Embedder(folder, ENGLISH).queries(["leave"]).shape == (1, WIDTH)
    assert sum(method == "GET" and path.endswith(".safetensors") for method, path, _ in hub.requests) == 1
    assert any(progress.fraction is not None and f"of {ENGLISH.megabytes} MB" in progress.message for progress in told)
    assert not list((tmp_path / "cache").rglob("*.safetensors"))
    hub.requests.clear()
    assert local.converted(ENGLISH, None, told.append) == folder
    assert hub.requests == []


@pytest.mark.parametrize(
    ("fault", "cause"), [("drop", "127.0.0.1 could not be reached"), (403, r"refused .* \(HTTP 403\)")]
)
def test_a_hub_that_fails_is_asked_once_and_the_cause_is_given(hub, fault, cause):
    hub.fault = fault
    with pytest.raises(ModelUnavailable, match=f"{cause}.*POLICYDESK_LOCAL_MODELS"):
        local.converted(ENGLISH, None, lambda progress: None)
    assert len(hub.requests) == 1


@pytest.mark.parametrize(
    "place", [ENGLISH.name, ENGLISH.repo, f"models--{ENGLISH.repo.replace('/', '--')}/snapshots/abc"]
)
def test_a_folder_of_hub_downloads_needs_no_hub(hub, tmp_path, place):
    write_model(tmp_path / "my models" / place)
    assert LocalModels(str(tmp_path / "my models")).embedder().queries(["pay"]).shape == (1, WIDTH)
    assert hub.requests == []


def test_a_folder_of_converted_models_is_used_as_it_is(tmp_path):
    shutil.copytree(local.converted(ENGLISH, None, lambda progress: None), tmp_path / "mine" / ENGLISH.name)
    shutil.rmtree(tmp_path / "cache")
    assert LocalModels(str(tmp_path / "mine")).embedder() is not None
    assert not (tmp_path / "cache").exists()


@pytest.mark.parametrize(
    ("name", "problem"), [("model.safetensors", "damaged"), ("model.bin", "damaged"), ("", "missing")]
)
def test_a_damaged_or_missing_model_is_reported_once(tmp_path, name, problem):
    if name:
        (write_model(tmp_path / ENGLISH.name) / name).write_bytes(b"cut short")
    told = []
    models = LocalModels(str(tmp_path), report=told.append)
    assert [models.embedder(), models.embedder()] == [None, None]
    [message] = [progress.message for progress in told if "not available" in progress.message]
    assert problem in message.replace(str(tmp_path), "")
    assert str(tmp_path / ENGLISH.name) in message


def test_models_that_are_off_are_never_fetched(hub):
    models = LocalModels("off")
    assert [models.embedder(), models.reranker(), models.reader(), hub.requests] == [None, None, None, []]


@pytest.mark.parametrize(
    ("error", "cause"),
    [
        ("ImportError('DLL load failed while importing _ext')", "Visual C++"),
        ("FileNotFoundError('Could not find module ctranslate2.dll (or one of its dependencies)')", "Visual C++"),
        ("ImportError('undefined symbol')", "Install Policy Desk again"),
    ],
)
def test_a_library_that_does_not_load_is_named_before_any_download(hub, tmp_path, monkeypatch, error, cause):
    (tmp_path / "ctranslate2.py").write_text(f"raise {error}")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "ctranslate2")
    told = []
    assert LocalModels(str(tmp_path), report=told.append).embedder() is None
    assert cause in told[-1].message and hub.requests == []


def killed_download(tmp_path, content):
    (folder := tmp_path / "cache" / f"{ENGLISH.name}.download" / ENGLISH.revision).mkdir(parents=True)
    (folder / "model.safetensors").write_bytes(content)


def test_a_killed_download_goes_on_and_leaves_nothing(hub, tmp_path):
    killed_download(tmp_path, (hub.folder / "model.safetensors").read_bytes()[:1000])
    assert Embedder(local.converted(ENGLISH, None, print), ENGLISH).queries(["leave"]).shape == (1, WIDTH)
    assert [headers["Range"] for *_, headers in hub.requests if "Range" in headers] == ["bytes=1000-"]
    assert not list((tmp_path / "cache").glob("*.download"))


def test_a_damaged_part_is_found_and_fetched_again(tmp_path):
    killed_download(tmp_path, bytes(1000))
    with pytest.raises(ModelUnavailable, match="damaged on its way"):
        local.converted(ENGLISH, None, print)
    assert local.converted(ENGLISH, None, print).exists()


def test_nothing_is_downloaded_to_a_disk_without_room(hub):
    hub.size = 10**16
    with pytest.raises(ModelUnavailable, match="MB free"):
        local.converted(ENGLISH, None, print)
    assert {method for method, *_ in hub.requests} == {"HEAD"}


def test_one_download_serves_each_model_that_is_made_from_it(hub):
    assert local.converted(ENGLISH, None, print) != local.converted(SEARCH, None, print)
    assert sum(method == "GET" and path.endswith(".safetensors") for method, path, _ in hub.requests) == 1


def test_a_model_that_was_converted_without_its_adapter_is_not_taken_for_it(tmp_path):
    shutil.copytree(local.converted(ENGLISH, None, print), tmp_path / "mine" / ENGLISH.name)
    with pytest.raises(ModelUnavailable, match=f"{SEARCH.hub_name} is missing or incomplete"):
        local.converted(SEARCH, tmp_path / "mine", print)
