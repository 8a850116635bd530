"""The text of a PDF, a Word document or a text file."""

import re
import unicodedata
import zipfile
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

from evenhand.data.text import read_text
from evenhand.errors import InputError

TEXT_ENDINGS = (".txt", ".md", ".text", ".eml")
ENDINGS = (".pdf", ".docx", *TEXT_ENDINGS)
MOST_BYTES = 20 * 2**20
MOST_UNPACKED_BYTES = 50 * 2**20
MOST_PAGES = 100
FEWEST_LETTERS = 20
"""A scanned page may still have its number, or the scanner's stamp, as text."""
LINES_FOR_A_TITLE = 200

_SPACED = re.compile(r"(?<!\S)(?:(?:[^\W\d_]|[-'\u2019.]) ++){4,}[^\W\d_](?!\S)")
_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
_MARKS = {f"{_W}tab": "\t", f"{_W}br": "\n", f"{_W}cr": "\n", f"{_W}noBreakHyphen": "-"}
# Word encrypts a document into the container that its files had before 2007.
_OLD_CONTAINER = b"\xd0\xcf\x11\xe0"


class UnreadableDocumentError(Exception):
    """Its message completes "The file ...", as in "needs a password"."""


@dataclass(frozen=True, slots=True)
class Extracted:
    text: str
    title: str = ""
    """The line that is set largest, where one is."""


def read_document(path: Path) -> Extracted:
    ending = path.suffix.lower()
    if ending not in ENDINGS:
        raise UnreadableDocumentError("is not a PDF, DOCX, Markdown or text file")
    try:
        if not (size := path.stat().st_size):
            raise UnreadableDocumentError("is empty")
        if size > MOST_BYTES:
            raise UnreadableDocumentError(f"is over the limit of {MOST_BYTES // 2**20} MB")
        if ending in TEXT_ENDINGS:
            return Extracted(read_text(path))
        return _pdf(path) if ending == ".pdf" else _docx(path)
    except OSError as error:
        raise UnreadableDocumentError(f"cannot be opened ({error.strerror})") from error
    except InputError as error:
        raise UnreadableDocumentError(
            "is not readable text (save it as UTF-8, or pass --encoding)"
        ) from error


def _pdf(path: Path) -> Extracted:
    import pypdfium2 as pdfium

    try:
        with closing(pdfium.PdfDocument(path.read_bytes())) as document:
            if len(document) > MOST_PAGES:
                raise UnreadableDocumentError(f"is over the limit of {MOST_PAGES} pages")
            pages, title = [], ""
            for number in range(len(document)):
                with closing(document[number]) as page, closing(page.get_textpage()) as words:
                    text = words.get_text_range()
                    pages.append(_SPACED.sub(partial(_closed_up, words), text))
                    images = page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE])
                    if sum(map(str.isalpha, text[:1000])) < FEWEST_LETTERS and _is_covered(page, images):
                        raise UnreadableDocumentError(f"is a scan, with no text on page {number + 1}")
                    title = title if number else _largest_line(text, words)
    except pdfium.PdfiumError as error:
        is_locked = error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY)
        raise UnreadableDocumentError("needs a password" if is_locked else "is damaged") from error
    text = _as_typed("\n".join(pages))
    letters = sum(map(str.isalpha, text))
    if not text.strip():
        raise UnreadableDocumentError("has no text")
    # A font without a table of its characters comes out as control codes and private signs.
    if letters * 3 < len(text) - sum(each.isspace() or each.isdigit() for each in text):
        raise UnreadableDocumentError("has text that cannot be extracted")
    return Extracted(text, _as_typed(title))


def _is_covered(page: Any, images: Iterator[Any]) -> bool:
    """A signature or a logo alone on a last page is no scan."""
    bounds = [each.get_bounds() for each in images]
    area = sum((right - left) * (top - bottom) for left, bottom, right, top in bounds)
    return bool(area > page.get_width() * page.get_height() / 5)


def _closed_up(words: Any, spaced: re.Match[str]) -> str:
    """A heading in wide type comes out as "A N N L E E". Only the gaps on the page show where a word ends."""
    places = [at for at in range(*spaced.span()) if spaced.string[at] != " "]
    if places[-1] >= words.count_chars():
        return spaced[0]
    boxes = [words.get_charbox(at, loose=True) for at in places]
    gaps, height = [right[0] - left[2] for left, right in pairwise(boxes)], boxes[0][3] - boxes[0][1]
    if min(gaps) > height:
        return spaced[0]
    spaces = ["", *(" " if gap > min(gaps) + height / 5 else "" for gap in gaps)]
    return "".join(space + spaced.string[at] for space, at in zip(spaces, places, strict=True))


def _largest_line(text: str, words: Any) -> str:
    heights = []
    for line in list(re.finditer(r"[^\W\d_][^\r\n]*", text))[:LINES_FOR_A_TITLE]:
        if line.start() < words.count_chars():
            _, bottom, _, top = words.get_charbox(line.start(), loose=True)
            heights.append((round(top - bottom), *line.span()))
    most = max((height for height, *_ in heights), default=0)
    largest = [
        _closed_up(words, spaced) if (spaced := _SPACED.fullmatch(text, start, end)) else text[start:end]
        for height, start, end in heights
        if height == most
    ]
    # A long name may take two lines.
    return " ".join(largest) if len(largest) <= 2 else ""


def _as_typed(text: str) -> str:
    """PDFium marks a hyphen at the end of a line, and a font may draw "fi" as one sign."""
    text = re.sub("[\x02\ufffe]", "-", text.replace("\r\n", "\n"))
    return re.sub("[\ufb00-\ufb06]", lambda found: unicodedata.normalize("NFKC", found[0]), text).strip()


def _docx(path: Path) -> Extracted:
    import docx
    from docx.opc.constants import RELATIONSHIP_TYPE

    with path.open("rb") as file:
        if file.read(len(_OLD_CONTAINER)) == _OLD_CONTAINER:
            raise UnreadableDocumentError("needs a password, or is an old .doc file")
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(each.file_size for each in archive.infolist()) > MOST_UNPACKED_BYTES:
                raise UnreadableDocumentError(
                    f"is over the limit of {MOST_UNPACKED_BYTES // 2**20} MB once unpacked"
                )
        document = docx.Document(str(path))
    except UnreadableDocumentError:
        raise
    except Exception as error:  # The zip, zlib and XML readers each have errors of their own.
        raise UnreadableDocumentError("is damaged") from error
    above, below = (
        [each.target_part.element for each in document.part.rels.values() if each.reltype == kind]
        for kind in (RELATIONSHIP_TYPE.HEADER, RELATIONSHIP_TYPE.FOOTER)
    )
    # The first page and the others often have the same header.
    parts = dict.fromkeys("\n".join(_lines(each)).strip() for each in (*above, document.element.body, *below))
    if not (text := "\n".join(filter(None, parts))):
        has_images = any(each.reltype == RELATIONSHIP_TYPE.IMAGE for each in document.part.rels.values())
        raise UnreadableDocumentError("is a scan, with no text" if has_images else "has no text")
    titles = document.element.body.xpath(".//w:p[w:pPr/w:pStyle/@w:val='Title']")
    return Extracted(text, _words(titles[0]).strip() if titles else "")


def _lines(element: Any) -> Iterator[str]:
    """In the document's order, through tables, text boxes and content controls."""
    for child in element:
        if child.tag == f"{_W}p":
            style = child.find(f"{_W}pPr/{_W}pStyle")
            is_listed = child.find(f"{_W}pPr/{_W}numPr") is not None
            is_listed = is_listed or (
                style is not None and style.get(f"{_W}val", "").startswith("ListBullet")
            )
            yield f"- {_words(child)}" if is_listed else _words(child)
        elif child.tag == f"{_W}tr":
            cells = ["\n".join(_lines(cell)).strip() for cell in child]
            yield ("\n" if any("\n" in cell for cell in cells) else "\t").join(filter(None, cells))
        else:
            yield from _lines(child)


def _words(element: Any) -> str:
    pieces = []
    for child in element:
        if child.tag == f"{_W}t":
            pieces.append(child.text or "")
        elif child.tag == f"{_W}txbxContent":
            pieces.append("\n".join([*_lines(child), ""]))
        # A text box is stored twice, and tracked changes keep what was taken out.
        elif child.tag not in (f"{_W}pPr", _FALLBACK, f"{_W}del", f"{_W}moveFrom"):
            pieces.append(_MARKS.get(child.tag) or _words(child))
    return "".join(pieces)
