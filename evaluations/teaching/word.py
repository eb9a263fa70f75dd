"""A handout as a Word file."""

import io
import re
from typing import Any

from alignment.document import Block, Document
from evaluations.teaching.handouts import Content

RIGHT_TO_LEFT = {"ar", "fa", "he", "ur"}
NOT_IN_XML = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]")


def word_file(content: Content) -> bytes:
    document, headings = _blank(content), content.headings
    document.add_heading(_clean(content.title), 0)
    if content.original:
        table = document.add_table(2, 2, style="Table Grid")
        for column, (name, text) in enumerate(
            [(headings.adapted, content.text), (headings.original, content.original)]
        ):
            table.cell(0, column).paragraphs[0].add_run(name).bold = True
            _add_text(cell := table.cell(1, column), text)
            if len(cell.paragraphs) > 1:
                cell._tc.remove(cell.paragraphs[0]._p)
    else:
        _add_text(document, content.text)
    if content.credit:
        document.add_paragraph().add_run(
            _clean(f"{headings.source}: {content.credit}")
        ).italic = True
    if content.glossary:
        document.add_heading(headings.glossary, 1)
    for word, meaning in content.glossary:
        paragraph = document.add_paragraph()
        paragraph.add_run(_clean(word)).bold = True
        paragraph.add_run(_clean(f": {meaning}"))
    for side, heading in enumerate(
        [headings.questions, headings.answers] if content.questions else []
    ):
        document.add_heading(heading, 1).paragraph_format.page_break_before = bool(side)
        for number, pair in enumerate(content.questions, 1):
            document.add_paragraph(_clean(f"{number}. {pair[side]}"))
    document.save(stream := io.BytesIO())
    return stream.getvalue()


def _blank(content: Content) -> Any:
    import docx
    from docx.oxml import OxmlElement
    from docx.oxml.ns import qn
    from docx.shared import Mm, Pt

    document = docx.Document()
    document.core_properties.author = document.core_properties.comments = ""
    document.core_properties.title = _clean(content.title)
    page, normal = document.sections[0], document.styles["Normal"]
    page.page_width, page.page_height = Mm(210), Mm(297)
    page.left_margin = page.right_margin = Mm(22)
    normal.font.size = Pt(12)
    normal.paragraph_format.space_after = Pt(8)
    normal.element.get_or_add_rPr().append(OxmlElement("w:lang", {qn("w:val"): content.language}))
    if content.language in RIGHT_TO_LEFT:
        normal.element.get_or_add_pPr().append(OxmlElement("w:bidi"))
    return document


def _add_text(container: Any, text: Document) -> None:
    for block in text.blocks:
        is_bullet = block.kind == "item" and block.number is None
        style = (
            "List Bullet"
            if is_bullet
            else {"heading": "Heading 2", "quote": "Quote"}.get(block.kind)
        )
        paragraph = container.add_paragraph(
            "" if block.number is None else f"{block.number}. ", style
        )
        _add_runs(paragraph, block)


def _add_runs(paragraph: Any, block: Block) -> None:
    for piece, tags in block.runs(0, len(block.text)):
        run = paragraph.add_run(_clean(piece))
        run.bold, run.italic, run.font.strike = (
            tag in tags or None for tag in ["strong", "em", "s"]
        )


def _clean(text: str) -> str:
    return NOT_IN_XML.sub(" ", text)
