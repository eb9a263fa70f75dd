"""A document as one text, in Markdown."""

import io
import logging
from typing import Any

from alignment.document import MAX_CHARACTERS
from evaluations.exchange.files import BadFile, File

DOCUMENT_SUFFIXES = (".txt", ".md", ".markdown", ".docx", ".pdf")
MAX_PDF_PAGES = 300
# A line this much shorter than the longest, ending a sentence, ends its paragraph.
SHORT_LINE = 0.8

logging.getLogger("pypdf").setLevel(logging.CRITICAL)  # It warns of every oddity that it mends.


def read_document(file: File) -> str:
    if file.suffix not in DOCUMENT_SUFFIXES:
        raise BadFile(file.name, "it is not a .txt, .md, .docx or .pdf document")
    try:
        text = {".docx": _word, ".pdf": _pdf}.get(file.suffix, lambda plain: plain.text)(file)
    except BadFile:
        raise
    except Exception:  # The libraries raise almost anything on a damaged file.
        raise BadFile(
            file.name, f"it is damaged, locked, or not really a {file.suffix} file"
        ) from None
    if not text.strip():
        scan = (
            "; if it is a scan, run text recognition (OCR) on it" if file.suffix == ".pdf" else ""
        )
        raise BadFile(file.name, f"it has no text{scan}")
    return text.strip()


def _word(file: File) -> str:
    import docx
    from docx.text.paragraph import Paragraph

    file.archive()
    document = docx.Document(io.BytesIO(file.data))
    # Paragraphs at any depth: in tables and content controls, but a text box's only once.
    elements = document.element.body.xpath(".//w:p[not(ancestor::w:txbxContent)]")
    return "\n\n".join(filter(None, (_markdown(Paragraph(each, document)) for each in elements)))


def _markdown(paragraph: Any) -> str:
    # Paragraph.text would miss tracked insertions.
    runs = paragraph._p.xpath(
        ".//w:r[not(ancestor::w:del or ancestor::w:moveFrom or ancestor::w:txbxContent)]"
    )
    text = "".join(run.text for run in runs).strip()
    style = paragraph.style.name if paragraph._p.style else ""
    if text and style.startswith(("Heading", "Title")):
        return f"# {text}"
    is_item = style.startswith(("List Bullet", "List Number")) or paragraph._p.xpath(
        "w:pPr/w:numPr"
    )
    return f"- {text}" if text and is_item else text


def _pdf(file: File) -> str:
    from pypdf import PdfReader

    pages = PdfReader(io.BytesIO(file.data)).pages
    if len(pages) > MAX_PDF_PAGES:
        raise BadFile(file.name, f"it has {len(pages):,} pages; the limit is {MAX_PDF_PAGES}")
    text = ""
    for page in pages:
        text += page.extract_text().replace("\x00", "") + "\n"
        if len(text) > MAX_CHARACTERS:
            raise BadFile(file.name, f"it has more than {MAX_CHARACTERS:,} characters, the limit")
    lines = [line.strip() for line in text.splitlines()]
    short = SHORT_LINE * max(map(len, lines), default=0)
    return "".join(
        line + ("\n\n" if len(line) < short and line.endswith((".", "!", "?")) else "\n")
        for line in lines
    )
