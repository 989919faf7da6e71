from bench.documents import WORDS_A_PAGE, write_handbook


def texts(folder):
    return {path.name: path.read_text(encoding="utf-8") for path in folder.iterdir()}


def test_a_seed_gives_one_handbook_of_the_size_asked(tmp_path):
    handbook = texts(write_handbook(tmp_path / "a", 20))
    assert handbook == texts(write_handbook(tmp_path / "b", 20))
    assert handbook != texts(write_handbook(tmp_path / "c", 20, seed=2))
    assert 20 <= len(" ".join(handbook.values()).split()) / WORDS_A_PAGE < 24
