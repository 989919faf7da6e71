"""What one PDFium page paints besides text. The caller holds PDFium's lock."""

import ctypes
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as raw
from pypdfium2 import PdfMatrix as Matrix

from rag.readers.pdf.layout import Box

THICKEST_RULE = 3.5
LARGEST_SIGN = 22


class Sign(NamedTuple):
    """A shape that is small enough to be a tick box or its tick."""

    box: Box
    outlined: bool
    dark: bool  # filled, and not in a pale colour
    square: bool  # it has only level and upright sides
    curved: bool


@dataclass
class Shapes:
    """Rules, patches and runs of text each come with their place in the order of painting."""

    rules: dict[Box, int] = field(default_factory=dict)
    patches: list[tuple[Box, int]] = field(default_factory=list)
    texts: dict[int, int] = field(default_factory=dict)
    spaced: set[int] = field(default_factory=set)  # runs that a space follows as a run of its own, which PDFium drops
    signs: list[Sign] = field(default_factory=list)
    pictured: float = 0  # in square points
    curves: int = 0


def read_shapes(page: pdfium.PdfPage, upright: Matrix) -> Shapes:
    shapes, run = Shapes(), 0
    left, bottom, right, top = (ctypes.c_float() for _ in range(4))
    for order, (shape, kind, matrix) in enumerate(_objects(page.raw, upright)):
        if kind == raw.FPDF_PAGEOBJ_TEXT:
            raw.FPDFPageObj_GetBounds(shape, left, bottom, right, top)
            if min(right.value - left.value, top.value - bottom.value) < 0.01:
                shapes.spaced.add(run)
            run = ctypes.addressof(shape.contents)
            shapes.texts[run] = order
        elif kind == raw.FPDF_PAGEOBJ_IMAGE:
            shapes.pictured += abs(matrix.a * matrix.d - matrix.b * matrix.c)
        else:
            _add_path(shapes, shape, matrix, order)
    return shapes


def _objects(parent: object, outer: Matrix, depth: int = 0) -> Iterator[tuple[raw.FPDF_PAGEOBJECT, int, Matrix]]:
    """Yield what is painted and its kind, with the matrix that puts a path or a picture on the upright page."""
    count = raw.FPDFFormObj_CountObjects if depth else raw.FPDFPage_CountObjects
    get = raw.FPDFFormObj_GetObject if depth else raw.FPDFPage_GetObject
    for index in range(count(parent)):
        shape = get(parent, index)
        kind = raw.FPDFPageObj_GetType(shape)
        if kind == raw.FPDF_PAGEOBJ_TEXT:
            yield shape, kind, outer
        elif kind in (raw.FPDF_PAGEOBJ_PATH, raw.FPDF_PAGEOBJ_IMAGE, raw.FPDF_PAGEOBJ_FORM):
            own = raw.FS_MATRIX()
            raw.FPDFPageObj_GetMatrix(shape, own)
            matrix = Matrix.from_raw(own).multiply(outer)
            if kind == raw.FPDF_PAGEOBJ_FORM:
                yield from _objects(shape, matrix, depth + 1)
            else:
                yield shape, kind, matrix


def _add_path(shapes: Shapes, path: raw.FPDF_PAGEOBJECT, matrix: Matrix, order: int) -> None:
    """Rules are stroked lines and thin filled bars. Shading is no rule."""
    figures: list[list[tuple[float, float]]] = []
    x, y, fill, stroke = ctypes.c_float(), ctypes.c_float(), ctypes.c_int(), ctypes.c_int()
    curved = False
    for index in range(raw.FPDFPath_CountSegments(path)):
        segment = raw.FPDFPath_GetPathSegment(path, index)
        kind = raw.FPDFPathSegment_GetType(segment)
        curved |= kind == raw.FPDF_SEGMENT_BEZIERTO
        if curved and index > 200:  # a drawing; a circle alone may take a hundred points
            break
        if kind == raw.FPDF_SEGMENT_MOVETO or not figures:
            figures.append([])
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        figures[-1].append(matrix.on_point(x.value, y.value))
    if not figures:
        return
    raw.FPDFPath_GetDrawMode(path, fill, stroke)
    sides = [pair for figure in figures for pair in pairwise(figure)]
    whole = _around([point for figure in figures for point in figure])
    if min(whole.width, whole.height) > 2 and max(whole.width, whole.height) <= LARGEST_SIGN:
        square = len(sides) > 3 and not curved and all(min(abs(a - c), abs(b - d)) < 0.3 for (a, b), (c, d) in sides)
        shapes.signs.append(Sign(whole, bool(stroke.value), bool(fill.value) and _is_dark(path), square, curved))
    is_patch = fill.value and min(whole.width, whole.height) > THICKEST_RULE and len(figures) == 1
    if is_patch and not raw.FPDFPageObj_HasTransparency(path):
        shapes.patches.append((whole, order))
    if curved:
        shapes.curves += 1
        return
    boxes = [_around(list(side)) for side in sides] if stroke.value else [_around(figure) for figure in figures]
    shapes.rules |= {box: order for box in boxes if (box.width <= THICKEST_RULE) != (box.height <= THICKEST_RULE)}


def _around(points: list[tuple[float, float]]) -> Box:
    xs, ys = zip(*points, strict=True)
    return Box(min(xs), min(ys), max(xs), max(ys))


def _is_dark(path: raw.FPDF_PAGEOBJECT) -> bool:
    red, green, blue, alpha = (ctypes.c_uint() for _ in range(4))
    raw.FPDFPageObj_GetFillColor(path, red, green, blue, alpha)
    return red.value + green.value + blue.value < 3 * 160
