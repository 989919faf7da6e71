import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import pytest

from rag.vectors import KEEP_DAYS, embed
from tests.support.models import LetterEmbedder

TEXTS = ["annual leave", "sick leave", "overtime"]


def embedded(texts, folder, name="letters"):
    """The texts that had to be embedded."""
    embedder = LetterEmbedder(name)
    rows = embed(texts, embedder, folder, lambda progress: None).rows
    np.testing.assert_allclose(rows, LetterEmbedder().passages(texts), atol=1e-3)
    return sorted(embedder.seen)


def change(folder, statement):
    with closing(sqlite3.connect(folder / "letters.db")) as database, database:
        database.execute(statement)


def test_a_restart_embeds_nothing_and_an_edit_only_what_changed(tmp_path):
    assert embedded([*TEXTS, "overtime"], tmp_path) == sorted(TEXTS)
    assert embedded(TEXTS, tmp_path) == []
    assert embedded(["night shifts", *TEXTS[1:]], tmp_path) == ["night shifts"]


def test_each_model_has_its_own_vectors(tmp_path):
    embedded(TEXTS, tmp_path)
    assert embedded(TEXTS, tmp_path, "other") == sorted(TEXTS)


@pytest.mark.parametrize("damage", [lambda content: b"rubbish" * 100, lambda content: content[:5000], lambda _: b""])
def test_a_damaged_file_is_rebuilt(tmp_path, damage):
    embedded(TEXTS, tmp_path)
    path = tmp_path / "letters.db"
    path.write_bytes(damage(path.read_bytes()))
    assert embedded(TEXTS, tmp_path) == sorted(TEXTS)
    assert embedded(TEXTS, tmp_path) == []


def test_a_damaged_vector_is_embedded_again(tmp_path):
    embedded(TEXTS, tmp_path)
    change(tmp_path, "UPDATE vectors SET vector = x'0000' WHERE rowid = 1")
    assert len(embedded(TEXTS, tmp_path)) == 1


def test_only_text_that_is_long_gone_is_dropped(tmp_path):
    embedded(TEXTS, tmp_path)
    change(tmp_path, f"UPDATE vectors SET used_day = used_day - {KEEP_DAYS + 1}")
    assert embedded(TEXTS[:2], tmp_path) == []
    assert embedded(TEXTS, tmp_path) == TEXTS[2:]


def test_a_folder_that_cannot_be_written_costs_only_time(tmp_path, caplog):
    (tmp_path / "file").touch()
    assert embedded(TEXTS, tmp_path / "file") == sorted(TEXTS)
    assert "cannot be kept" in caplog.text


def test_several_builders_share_the_file(tmp_path):
    texts = [f"rule {number}" for number in range(300)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: embedded(texts, tmp_path), range(4)))
    assert embedded(texts, tmp_path) == []
