"""Office's "Strict" files differ from the usual ones in their namespaces, which the libraries do not know."""

import re
from io import BytesIO
from zipfile import ZipFile

STRICT = re.compile(rb"""(?<=["'])http://purl\.oclc\.org/ooxml/(\w+)/""")
USUAL = rb"http://schemas.openxmlformats.org/\1/2006/"


def with_usual_names(xml: bytes) -> bytes:
    return STRICT.sub(USUAL, xml)


def transitional(content: bytes) -> BytesIO:
    with ZipFile(BytesIO(content)) as archive:
        if "_rels/.rels" not in archive.namelist() or not any(
            STRICT.search(archive.read(name)) for name in archive.namelist() if name.endswith((".rels", "workbook.xml"))
        ):
            return BytesIO(content)
        file = BytesIO()
        with ZipFile(file, "w") as copy:
            for name in archive.namelist():
                part = archive.read(name)
                copy.writestr(name, with_usual_names(part) if name.endswith((".xml", ".rels")) else part)
    return file
