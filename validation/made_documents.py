"""Resumes as PDFs that Chromium prints and as Word documents, in several layouts."""

import html
import re
from pathlib import Path

import docx
from anyascii import anyascii
from docx.oxml import parse_xml
from docx.shared import Pt

PDF_LAYOUTS = {
    "plain": "<h1>{name}</h1><p>{contact}</p>{body}",
    "sidebar first": (
        "<div style='display:flex;gap:2em'><div style='width:30%'><h3>Contact</h3><p>{contact}</p>"
        "<h3>Key Skills</h3><p>Data Analysis</p><p>Public Speaking</p></div>"
        "<div><h1>{name}</h1>{body}</div></div>"
    ),
    "two columns": (
        "<h1 style='text-transform:uppercase'>{name}</h1><p>{contact}</p><div style='columns:2'>{body}</div>"
    ),
    "table": (
        "<h1>Curriculum Vitae</h1><table><tr><td>Name:<td>{name}<tr><td>Contact:<td>{contact}</table>{body}"
    ),
    "spaced letters": (
        "<h1 style='letter-spacing:.3em;text-transform:uppercase'>{name}</h1><p>{contact}</p>{body}"
    ),
    "agency": (
        "<p>Harbor Staffing Group</p><p>Senior Analyst</p><p style='font-size:24px'>{name}, MBA</p>"
        "<p>{contact}</p>{body}<h3>References</h3><p>Helen Marsh, helen.marsh@example.org</p>"
    ),
}
DOCX_LAYOUTS = ("title", "header", "table", "text box")
_TEXT_BOX = (
    '<w:r xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" '
    'xmlns:v="urn:schemas-microsoft-com:vml"><w:pict><v:shape><v:textbox><w:txbxContent>'
    "<w:p><w:r><w:t>{}</w:t></w:r></w:p></w:txbxContent></v:textbox></v:shape></w:pict></w:r>"
)


def lines_of(resume):
    """Without Markdown, and without the line for the name, which each layout has in a place of its own."""
    lines = (re.sub(r"[*#]+", "", line).strip() for line in resume.splitlines() if "{name}" not in line)
    return [line for line in lines if line]


def contact_of(name, way):
    """In turn with the whole name in the address, with part of it, with none of it, and with no address."""
    first, *_, last = re.sub(r"[^a-z ]", "", anyascii(name).lower()).split()
    mailbox = [f"{first}.{last}", f"{first[0]}{last}", "bluejay42", ""][way % 4]
    return " | ".join(filter(None, [mailbox and f"{mailbox}@example.com", "(555) 010-0199", "San Jose, CA"]))


def write_pdf(page, path, layout, name, contact, lines):
    body = "".join(f"<p>{html.escape(line)}</p>" for line in lines)
    page.set_content(PDF_LAYOUTS[layout].format(name=html.escape(name), contact=contact, body=body))
    page.pdf(path=path)


def write_docx(path: Path, layout, name, contact, lines):
    document = docx.Document()
    holder = document
    if layout == "title":
        document.add_heading(name, 0)
        document.add_paragraph(contact)
    elif layout == "header":
        document.sections[0].header.paragraphs[0].text = f"{name}\t{contact}"
    elif layout == "table":
        left, holder = document.add_table(1, 2).rows[0].cells
        left.paragraphs[0].add_run(name).font.size = Pt(20)
        left.add_paragraph(contact)
    else:
        document.add_paragraph()._p.append(parse_xml(_TEXT_BOX.format(html.escape(name))))
        document.add_paragraph(contact)
    for line in lines:
        holder.add_paragraph(line.removeprefix("- "), "List Bullet" if line.startswith("- ") else None)
    document.save(path)
