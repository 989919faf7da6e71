"""Read a picture of a page with Tesseract, where it is installed."""

import io
import os
import shutil
import subprocess
from functools import cached_property
from pathlib import Path
from statistics import median

from PIL.Image import Image

from rag.readers.pdf.layout import Page, Word, clean

SECONDS_A_PAGE = 90
MOST_FAILURES = 3  # in a row; the rest of the file is then not tried
MOST_LANGUAGES = 4  # each one slows every page
FIRST_LANGUAGES = ("eng", "tha", "vie", "kor", "chi_sim", "chi_tra")
SURE, LEGIBLE = 85, 55  # Tesseract's mean confidence, out of 100


def find_tesseract() -> str | None:
    """Its Windows installer leaves PATH alone."""
    roots = [("ProgramFiles", ""), ("ProgramFiles(x86)", ""), ("LOCALAPPDATA", "Programs"), ("LOCALAPPDATA", "")]
    usual = [Path(os.environ[name], sub, "Tesseract-OCR", "tesseract.exe") for name, sub in roots if name in os.environ]
    return shutil.which("tesseract") or next((str(path) for path in usual if path.is_file()), None)


def ink_share(picture: Image) -> float:
    """The edges are left out, as a scanner casts a shadow there."""
    width, height = picture.size
    shades = picture.crop((width // 20, height // 20, width - width // 20, height - height // 20)).histogram()
    paper = shades.index(max(shades))
    return sum(count for shade, count in enumerate(shades) if abs(shade - paper) > 60) / max(sum(shades), 1)


class Tesseract:
    def __init__(self) -> None:
        self.program = find_tesseract()
        self._failures = 0

    @cached_property
    def languages(self) -> list[str]:
        installed = set(self._run(["--list-langs"]).partition("\n")[2].split()) - {"osd", "equ", "snum"}
        first = [name for name in FIRST_LANGUAGES if name in installed]
        return [*first, *sorted(installed - set(first))][:MOST_LANGUAGES]

    def read(self, picture: Image, scale: float, number: int) -> Page | None:
        """None if nothing is legible. A page that reads badly may lie on its side or upside down."""
        best, best_confidence = None, float(LEGIBLE)
        for angle in (0, 180, 90, 270):
            if not self.program or self._failures >= MOST_FAILURES:
                break
            turned, file = picture.rotate(angle, expand=True), io.BytesIO()
            turned.save(file, "PPM")
            try:
                options = ["-l", "+".join(self.languages), "--dpi", str(max(70, round(scale * 72)))]
                table = self._run(["stdin", "stdout", *options, "-c", "tessedit_create_tsv=1"], file.getvalue())
            except (OSError, subprocess.SubprocessError):
                self._failures += 1
                break
            self._failures = 0
            words, confidence = _words(table, scale)
            if confidence > best_confidence:
                best = Page(number, turned.height / scale, words, ocr=True, width=turned.width / scale)
                best_confidence = confidence
            if confidence >= SURE:
                break
        return best

    def _run(self, arguments: list[str], picture: bytes = b"") -> str:
        return subprocess.run(
            [str(self.program), *arguments],
            input=picture,
            capture_output=True,
            check=True,
            timeout=SECONDS_A_PAGE,
            env=os.environ | {"OMP_THREAD_LIMIT": "1"},  # its threads only get in each other's way on a laptop
        ).stdout.decode("utf-8", "replace")


def _words(table: str, scale: float) -> tuple[list[Word], float]:
    """Words take their line's height, so that a crooked scan still has level lines."""
    lines: list[tuple[float, float, list[tuple[str, float, float]]]] = []
    confidences = []
    for fields in (row.split("\t") for row in table.splitlines()[1:]):
        if len(fields) < 12:
            continue
        left, top, width, height = (int(field) / scale for field in fields[6:10])
        if fields[0] == "4":
            lines.append((top + height / 2, height, []))
        elif fields[0] == "5" and (text := clean(fields[11].strip())):
            lines[-1][2].append((text, left, left + width))
            confidences += [float(fields[10])] * len(text)
    lines = [line for line in lines if line[2]]
    # Tesseract reads a page on its side by itself, but gives positions as it lay.
    if not lines or median(height / max(found[-1][2] - found[0][1], 1) for _, height, found in lines) > 2:
        return [], 0
    usual = median(height for _, height, _ in lines)
    words = []
    for middle, height, found in lines:
        size = height if height > 1.3 * usual and len(found) < 10 else usual
        words += [Word(text, left, middle - size / 2, right, middle + size / 2, size) for text, left, right in found]
    return words, sum(confidences) / len(confidences)
