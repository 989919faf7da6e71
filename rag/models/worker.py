"""The subprocess that downloads and converts one model, so that the app never holds the full-size weights.

python -m rag.models.worker NAME TARGET [SOURCE] prints JSON lines: {"stage", "bytes"}, or {"error"}.
"""

import errno
import hashlib
import io
import json
import shutil
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from filelock import FileLock

from rag.certificates import distrust, trusted_context
from rag.models.catalogue import MODELS, Model, ModelUnavailable

CONVERTED_SHARE = 0.55  # of the download's size, at most, for two models
SHA256_DIGITS = 64  # a large file's ETag is its SHA-256


def install(model: Model, target: Path, source: Path | None) -> None:
    """A download serves every model that is made from it, as it is not kept."""
    target.parent.mkdir(parents=True, exist_ok=True)
    stem = target.with_name(model.hub_name)
    downloads = Path(f"{stem}.download")
    with FileLock(f"{stem}.lock"):
        if target.exists():  # another process was first
            return
        others = [] if source else [each for each in MODELS if each.repo == model.repo and each != model]
        source = source or _in_hub_cache(model) or _download(model, downloads / model.revision)
        _tell(stage="converting")
        try:
            for each, place in [(model, target), *((each, target.with_name(each.name)) for each in others)]:
                if not place.exists():
                    _convert(each, source, place)
        finally:
            shutil.rmtree(downloads, ignore_errors=True)


def _convert(model: Model, source: Path, target: Path) -> None:
    from rag.models.convert import convert

    shutil.rmtree(unfinished := Path(f"{target}.unfinished"), ignore_errors=True)
    unfinished.mkdir()
    try:
        with FileLock(target.with_name("convert.lock")):  # several at once would need gigabytes
            convert(source, unfinished, model.adapter)
        unfinished.rename(target)
    except OSError:
        raise
    except Exception as error:  # each library has its own error for a bad file
        raise ModelUnavailable(f"its files in {source} are damaged ({error}). Download them again.") from error
    finally:
        shutil.rmtree(unfinished, ignore_errors=True)


def _in_hub_cache(model: Model) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    paths = [try_to_load_from_cache(model.repo, name, revision=model.revision) for name in model.hub_files]
    return Path(str(paths[0])).parent if all(isinstance(path, str) for path in paths) else None


def _download(model: Model, folder: Path) -> Path:
    """Fetch over plain HTTPS, going on from where an earlier try stopped. hf_hub_download does neither."""
    import httpx2
    from huggingface_hub import get_hf_file_metadata, hf_hub_url, set_client_factory
    from huggingface_hub.file_download import http_get
    from huggingface_hub.utils._http import hf_request_event_hook
    from tqdm import tqdm

    class Bar(tqdm):
        def __init__(self, *, total: int | None = None, initial: int = 0, **_: Any) -> None:
            super().__init__(total=total, initial=initial, file=io.StringIO(), mininterval=0.5, miniters=1)

        def display(self, *_: Any, **__: Any) -> None:
            _tell(stage="downloading", bytes=finished + self.n)

    hooks = {"request": [hf_request_event_hook]}  # which honours HF_HUB_OFFLINE
    set_client_factory(lambda: httpx2.Client(verify=trusted_context(), event_hooks=hooks, follow_redirects=True))
    finished, urls = 0, {name: hf_hub_url(model.repo, name, revision=model.revision) for name in model.hub_files}
    try:
        # This fails at once with no network, where a download would keep trying.
        listed = {name: get_hf_file_metadata(url, token=False) for name, url in urls.items()}
        folder.mkdir(parents=True, exist_ok=True)
        _require_room(folder, sum(each.size or 0 for each in listed.values()))
        for name, facts in listed.items():
            with (folder / name).open("a+b") as file:
                if file.tell() > (facts.size or 0):
                    file.seek(file.truncate(0))
                http_get(urls[name], file, resume_size=file.tell(), expected_size=facts.size, tqdm_class=Bar)
                finished += file.tell()
                file.seek(0)
                digest = hashlib.file_digest(file, "sha256").hexdigest()
            if len(facts.etag or "") == SHA256_DIGITS and digest != facts.etag:
                (folder / name).unlink()
                raise ModelUnavailable(f"{name} was damaged on its way. It will be downloaded again.")
    except ModelUnavailable:
        raise
    except Exception as error:
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EACCES):
            shutil.rmtree(folder, ignore_errors=True)
            raise
        advice = "Or set POLICYDESK_LOCAL_MODELS to a folder that holds the models."
        raise ModelUnavailable(f"{_cause(error)} {advice}") from error
    return folder


def _require_room(folder: Path, size: int) -> None:
    needed = size * (1 + CONVERTED_SHARE) - sum(path.stat().st_size for path in folder.iterdir())
    if (free := shutil.disk_usage(folder).free) < needed:
        raise ModelUnavailable(
            f"it needs {needed / 1e6:,.0f} MB on the disk of {folder.parents[1]}, which has {free / 1e6:,.0f} MB free. "
            "Make room, or set POLICYDESK_LOCAL_MODELS to small or off."
        )


def _cause(error: Exception) -> str:
    """Name the host, as the hub sends large files from others, which a firewall may block."""
    response, hub = getattr(error, "response", None), "the Hugging Face hub"
    with suppress(AttributeError, RuntimeError):  # it has no request
        hub += f" at {(response or error).request.url.host}"  # type: ignore[union-attr]
    if why := distrust(error):
        return f"{hub} {why}"
    what = f"refused the download (HTTP {response.status_code})" if response is not None else "could not be reached"
    return f"{hub} {what}. Check the internet connection, and that no firewall or proxy blocks that address."


def _tell(**news: str | float) -> None:
    print(json.dumps(news), flush=True)


def main(name: str, target: str, source: str = "") -> None:
    try:
        install(next(model for model in MODELS if model.name == name), Path(target), Path(source) if source else None)
    except ModelUnavailable as error:
        _tell(error=str(error))
    except OSError as error:
        advice = "Check that the disk has room and that you may write there."
        _tell(error=f"it could not be saved in {Path(target).parent} ({error.strerror or error}). {advice}")


if __name__ == "__main__":
    main(*sys.argv[1:])
