"""What one PDFium page paints besides text, and the annotations over it. The caller holds PDFium's lock."""

import ctypes
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as raw
from pypdfium2 import PdfMatrix as Matrix

from rag.readers.pdf.layout import Box
from rag.readers.pdf.text import TICKED, UNTICKED, clean

THICKEST_RULE = 3.5
LARGEST_SIGN = 22
UNSEEN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW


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
    links: list[tuple[Box, str]] = field(default_factory=list)
    fields: list[tuple[Box, str]] = field(default_factory=list)
    struck: list[Box] = field(default_factory=list)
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
    add_annotations(shapes, page, upright)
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


def add_annotations(found: Shapes, page: pdfium.PdfPage, upright: Matrix) -> None:
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        note = raw.FPDFPage_GetAnnot(page, index)
        try:
            if not raw.FPDFAnnot_GetFlags(note) & UNSEEN:
                _add_annotation(found, page, note, upright)
        finally:
            raw.FPDFPage_CloseAnnot(note)


def _add_annotation(found: Shapes, page: pdfium.PdfPage, note: raw.FPDF_ANNOTATION, upright: Matrix) -> None:
    kind = raw.FPDFAnnot_GetSubtype(note)
    if kind == raw.FPDF_ANNOT_STRIKEOUT:
        found.struck += _boxes(note, upright)
    elif kind == raw.FPDF_ANNOT_LINK and (address := _address(page, note)):
        found.links += [(box, address) for box in _boxes(note, upright)]
    elif kind == raw.FPDF_ANNOT_WIDGET and page.formenv and (value := _value(page.formenv.raw, note)):
        found.fields += [(box, value) for box in _boxes(note, upright)]
    elif kind == raw.FPDF_ANNOT_LINE and raw.FPDFAnnot_GetLine(note, a := raw.FS_POINTF(), b := raw.FS_POINTF()):
        line = Box(*upright.on_rect(a.x, a.y, b.x, b.y))
        if line.height <= THICKEST_RULE < line.width:
            found.rules[line] = sys.maxsize  # over all else


def _boxes(note: raw.FPDF_ANNOTATION, upright: Matrix) -> Iterator[Box]:
    """One for each line of text that it covers, where the file says so."""
    quad, rect = raw.FS_QUADPOINTSF(), raw.FS_RECTF()
    count = raw.FPDFAnnot_CountAttachmentPoints(note)
    for index in range(count):
        raw.FPDFAnnot_GetAttachmentPoints(note, index, quad)
        xs, ys = (quad.x1, quad.x2, quad.x3, quad.x4), (quad.y1, quad.y2, quad.y3, quad.y4)
        yield Box(*upright.on_rect(min(xs), min(ys), max(xs), max(ys)))
    if not count and raw.FPDFAnnot_GetRect(note, rect):
        yield Box(*upright.on_rect(rect.left, rect.bottom, rect.right, rect.top))


def _address(page: pdfium.PdfPage, note: raw.FPDF_ANNOTATION) -> str:
    action = raw.FPDFLink_GetAction(raw.FPDFAnnot_GetLink(note))
    if not action or raw.FPDFAction_GetType(action) != raw.PDFACTION_URI:
        return ""
    buffer = ctypes.create_string_buffer(raw.FPDFAction_GetURIPath(page.pdf, action, None, 0))
    raw.FPDFAction_GetURIPath(page.pdf, action, buffer, len(buffer))
    return buffer.value.decode("utf-8", "replace")


def _value(form: raw.FPDF_FORMHANDLE, note: raw.FPDF_ANNOTATION) -> str:
    kind = raw.FPDFAnnot_GetFormFieldType(form, note)
    if kind in (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON):
        return TICKED if raw.FPDFAnnot_IsChecked(form, note) else UNTICKED
    if kind in (raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX):
        # The value may be a code for the label that is shown.
        options = range(raw.FPDFAnnot_GetOptionCount(form, note))
        if chosen := [index for index in options if raw.FPDFAnnot_IsOptionSelected(form, note, index)]:
            return ", ".join(_string(raw.FPDFAnnot_GetOptionLabel, form, note, index) for index in chosen)
    elif kind != raw.FPDF_FORMFIELD_TEXTFIELD or (
        raw.FPDFAnnot_GetFormFieldFlags(form, note) & raw.FPDF_FORMFLAG_TEXT_PASSWORD
    ):
        return ""
    return _string(raw.FPDFAnnot_GetFormFieldValue, form, note)


def _string(get: Callable[..., int], *arguments: object) -> str:
    buffer = ctypes.create_string_buffer(get(*arguments, None, 0))
    get(*arguments, ctypes.cast(buffer, ctypes.POINTER(raw.FPDF_WCHAR)), len(buffer))
    return clean(" ".join(buffer.raw[:-2].decode("utf-16-le", "replace").split()))
