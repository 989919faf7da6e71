import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rag.documents import Document, UnreadableDocument
from rag.readers import COMPOUND_FILE, archives, is_document, limits
from rag.readers.archives import unpack
from tests.support.office import excel_file, word_file, zip_file
from tests.support.reading import lines, reading

WORD = word_file("Leave", "You get 20 days.")
THAI = "พนักงานมีสิทธิลาป่วยได้ปีละ 30 วัน"
BAD_FILES = [
    ("a.docx", b"", "empty"),
    ("a.txt", b" \n\n", "no text"),
    ("a.md", b"# Leave", "only headings"),
    ("a.docx", WORD[:2000], "cut short"),
    ("a.docx", COMPOUND_FILE + "EncryptedPackage".encode("utf-16-le"), "password"),
    ("a.docx", COMPOUND_FILE, "old Word"),
    ("a.xlsx", COMPOUND_FILE + "Workbook".encode("utf-16-le"), "old Excel"),
    ("a.DOC", COMPOUND_FILE, "old Word.*save it as"),
    ("a.ods", b"x", "OpenDocument"),
    ("a.pdf", WORD, r"a Word file.*end in \.docx"),
    ("a.csv", excel_file(A=[[1]]), "an Excel file"),
    ("a.docx", b"%PDF-1.7", "a PDF"),
    ("a.pdf", b"<!DOCTYPE html><p>Sign in", "a web page"),
    ("a.txt", b"{\\rtf1 x}", "Rich Text"),
    ("a.pdf", b"\x89PNG\r\n", "picture"),
    ("a.docx", zip_file({"word/document.xml": "<"}), "damaged"),
    ("a.txt", bytes(range(128, 256)), "UTF-8"),
    ("a.csv", b'a,b\n1,"2, or\n3,4', "Row 2 has a stray"),
]


@pytest.mark.parametrize(("name", "content", "cause"), BAD_FILES, ids=[case[2] for case in BAD_FILES])
def test_a_bad_file_is_refused_with_its_cause(name, content, cause):
    with pytest.raises(UnreadableDocument, match=cause):
        reading(name, content)


@pytest.mark.parametrize(
    ("limit", "name", "content"),
    [
        ("MAX_FILE_MB", "a.txt", b"x"),
        ("MAX_TEXT_MB", "a.md", b"x"),
        ("MAX_UNPACKED_MB", "a.docx", WORD),
        ("MAX_XML_MB", "a.docx", WORD),
        ("MAX_CELLS", "a.csv", b"a,b"),
        ("MAX_CELLS", "a.xlsx", excel_file(A=[[1]])),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_past_a_limit_is_refused(monkeypatch, limit, name, content):
    monkeypatch.setattr(limits, limit, 0)
    with pytest.raises(UnreadableDocument, match="limit of 0"):
        reading(name, content)


def test_lock_files_hidden_files_and_pictures_are_skipped():
    skipped = [
        "~$a.docx",
        ".~lock.a.docx#",
        ".git/a.md",
        "x/._a.pdf",
        "__MACOSX/a.pdf",
        "Thumbs.db",
        "a.png",
        "LICENSE",
    ]
    assert not any(map(is_document, skipped))
    assert all(map(is_document, ["hr/A.PDF", "a.doc", "a.pages", "_posts/a.md"]))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "legacy"])
@pytest.mark.parametrize(("text", "legacy"), [("Zoë’s café pays £5.", "cp1252"), (THAI, "cp874")])
@pytest.mark.parametrize("name", ["a.TXT", "a.md", "a.csv", "a.html"])
def test_every_encoding_gives_the_same_text(name, text, legacy, encoding):
    assert lines(name, f"{text}\r\n".encode(legacy if encoding == "legacy" else encoding)) == [text]


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(
    st.sampled_from(["a.txt", "a.md", "a.csv", "a.html"]),
    st.lists(st.sampled_from([*"ab1.,;|#-*:{}%[] \t\n\n", "---", "<table><tr>", "<td>", "<li>", "<b>", "</ul>"])),
)
def test_no_text_is_called_damaged(name, parts):
    refusal = None
    try:
        reading(name, "".join(parts))
    except UnreadableDocument as error:
        refusal = error
    assert refusal is None or refusal.__cause__ is None


def unpacked(content):
    return [(member.name, member.problem or member.content) for member in unpack(Document("a.zip", content))]


def test_a_zip_gives_its_documents_under_safe_names():
    files = {"hr/a.md": "1", "../../b.txt": "2", "C:\\c.doc": "3", "__MACOSX/._a.md": "", "Thumbs.db": ""}
    assert unpacked(zip_file(files)) == [("hr/a.md", b"1"), ("b.txt", b"2"), ("c.doc", b"3")]


@pytest.mark.parametrize(
    ("name", "stored"),
    [("Congé.md", "Conge\u0301.md".encode()), ("Congé.md", b"Cong\x82.md"), ("ลาป่วย.md", "ลาป่วย.md".encode("cp874"))],
)
def test_a_zip_name_is_read_however_it_was_stored(name, stored):
    placeholder = "x" * len(stored)
    assert unpacked(zip_file({placeholder: "1"}).replace(placeholder.encode(), stored)) == [(name, b"1")]


def test_a_bad_zip_is_refused_with_its_cause(monkeypatch):
    good = zip_file({"a.md": "text"})
    locked = bytearray(good)
    locked[good.index(b"PK\1\2") + 8] |= 1
    assert "password" in unpacked(bytes(locked))[0][1]
    for content, cause in [(good[:40], "damaged"), (zip_file({".DS_Store": ""}), "no doc")]:
        with pytest.raises(UnreadableDocument, match=cause):
            unpacked(content)
    for module, limit in [(limits, "MAX_UNPACKED_MB"), (archives, "MAX_FILES")]:
        monkeypatch.setattr(module, limit, 0)
        with pytest.raises(UnreadableDocument, match=r"limit of 0 " + ("MB" if module is limits else "files")):
            unpacked(good)


@pytest.mark.parametrize("text", ["# Bonus: 2 months", "# Pay\n## No advances"])
def test_headings_alone_can_state_a_rule(text):
    assert reading("a.md", text).blocks[-1].text == text.rpartition("# ")[2]
