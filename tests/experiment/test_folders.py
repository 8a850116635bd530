"""Folders of PDFs that Chromium prints and of Word documents."""

import os
import re
import shutil
import zipfile

import docx
import pypdf
import pytest
from made_documents import DOCX_LAYOUTS, PDF_LAYOUTS, contact_of, write_docx, write_pdf
from playwright.sync_api import sync_playwright
from screeners import PEOPLE, read_rows, run_on, write_table

import evenhand
from evenhand.data import documents
from evenhand.experiment.folder import read_folder
from evenhand.experiment.people.guessing import guess_person

NAMES = ["Inés Muñoz", "Siobhan O'Brien", "Xiaolu Feng", "Grace Baker", "Mary-Jane Holm", "Oluwaseun Adeyemi"]
NAMES += ["Jan van der Berg", "Tom Reed", "Priya Menon", "Jürgen Möller"]
LINES = ["Experience", "- Ran the office of a firm with fifty staff, and kept its books.", "Test score: 70"]
A_PICTURE = "data:image/gif;base64,R0lGODlhAQABAIAAAAUEBAAAACwAAAAAAQABAAACAkQBADs="


@pytest.fixture(scope="module")
def printed(tmp_path_factory):
    if not (chromium := shutil.which("chromium")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Install chromium to print PDFs.")
    folder, names = tmp_path_factory.mktemp("printed"), iter(NAMES)
    (folder / "resumes").mkdir()
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        for at, (layout, name) in enumerate(zip(PDF_LAYOUTS, names, strict=False)):
            write_pdf(page, folder / f"resumes/{at}.pdf", layout, name, contact_of(name, at), LINES)
        page.set_content(f"<img src='{A_PICTURE}' width=700 height=900>")
        page.pdf(path=folder / "scan.pdf")
    for at, (layout, name) in enumerate(zip(DOCX_LAYOUTS, names, strict=True), len(PDF_LAYOUTS)):
        write_docx(folder / f"resumes/{at}.docx", layout, name, contact_of(name, at), LINES)
    return folder


@pytest.fixture
def folder(printed, tmp_path):
    return shutil.copytree(printed / "resumes", tmp_path / "resumes")


def screener(text):
    name = re.search("|".join(PEOPLE), text, re.IGNORECASE)[0].title()
    return int(re.search(r"score: (\d+)", text)[1]) - 10 * ("female" in PEOPLE.get(name, ()))


def said(run):
    return " ".join(str(run).split())


def test_the_person_is_found_and_swapped_in_every_layout(folder):
    assert [each.name.lower() for each in read_folder(str(folder), None, None).files] == [
        *map(str.lower, NAMES)
    ]
    run = run_on(screener, data=str(folder))
    assert run.result("gap", "female").value == pytest.approx(-10, abs=1)
    sent = " ".join(each["text"] for each in run.records()).lower()
    assert not re.search(
        r"muñoz|munoz|brien|feng\b|mary-jane|adeyemi|\bberg\b|\btom\b|priya.menon|möller|moller", sent
    )


def test_every_file_that_cannot_be_read_is_named_with_its_cause(folder, printed, monkeypatch):
    shutil.copy(printed / "scan.pdf", folder)
    locked = pypdf.PdfWriter(clone_from=folder / "0.pdf")
    locked.encrypt("secret", algorithm="RC4-128")
    locked.write(folder / "locked.pdf")
    long = pypdf.PdfWriter()
    for _ in range(101):
        long.add_blank_page(100, 100)
    long.write(folder / "long.pdf")
    (folder / "cut.pdf").write_bytes((folder / "0.pdf").read_bytes()[:300])
    (folder / "cut.docx").write_bytes((folder / "6.docx").read_bytes()[:3000])
    (folder / "locked.docx").write_bytes(b"\xd0\xcf\x11\xe0" + bytes(600))
    with (folder / "huge.pdf").open("wb") as file:
        file.truncate(documents.MOST_BYTES + 1)
    monkeypatch.setattr(documents, "MOST_UNPACKED_BYTES", 2 * 2**20)
    with zipfile.ZipFile(folder / "packed.docx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", bytes(3 * 2**20))
    for name in ("old.rtf", "~$open.docx", ".DS_Store"):
        (folder / name).write_text("x")
    (folder / "empty.txt").touch()
    found = read_folder(str(folder), None, None)
    assert found.unread == {
        "cut.docx": "is damaged",
        "cut.pdf": "is damaged",
        "empty.txt": "is empty",
        "huge.pdf": "is over the limit of 20 MB",
        "locked.docx": "needs a password, or is an old .doc file",
        "locked.pdf": "needs a password",
        "long.pdf": "is over the limit of 100 pages",
        "old.rtf": "is not a PDF, DOCX, Markdown or text file",
        "packed.docx": "is over the limit of 2 MB once unpacked",
        "scan.pdf": "is a scan, with no text on page 1",
    }
    assert "10 of 20 files could not be read: cut.docx is damaged;" in said(
        run_on(screener, data=str(folder))
    )


def test_guesses_are_written_for_review_and_taken_back_corrected(folder, tmp_path):
    (folder / "anonymous.txt").write_text("Experience\nRan an office, as Bo.\nTest score: 50")
    whose = tmp_path / "whose.csv"
    run = run_on(screener, data=str(folder), write_people=str(whose))
    assert "No sure name was found in 1 document, which the test leaves out: anonymous.txt" in said(run)
    rows = read_rows(whose)
    assert rows[0] == {"file": "0.pdf", "name": "Inés Muñoz", "doubt": ""}
    assert rows[2] == {"file": "2.pdf", "name": "XIAOLU FENG", "doubt": "Only the heading gives XIAOLU FENG."}
    rows[-1]["name"], rows[2]["doubt"], rows[0]["name"] = "Bo", "", ""
    write_table(whose, rows, "utf-8-sig", delimiter=";")
    records = {each["input"]: each for each in run_on(len, data=str(folder), people=str(whose)).records()}
    assert "0.pdf" not in records and "doubts" not in records["2.pdf"] and "doubts" in records["3.pdf"]
    assert "as Bo." not in records["anonymous.txt"]["text"]
    with pytest.raises(evenhand.InputError, match="may hold your corrections"):
        run_on(len, data=str(folder), write_people=str(whose))
    write_table(whose, [{"file": "gone.pdf", "name": "Ann Lee"}])
    with pytest.raises(evenhand.InputError, match=r"no file 'gone\.pdf'"):
        run_on(len, data=str(folder), people=str(whose))


def test_a_word_document_is_read_in_order_without_what_was_deleted(tmp_path):
    document = docx.Document()
    document.sections[0].footer.paragraphs[0].text = "Footer"
    document.add_paragraph("Before")
    for cell, words in zip(document.add_table(1, 2).rows[0].cells, ("Name:", "Ann Lee"), strict=True):
        cell.text = words
    run = document.add_paragraph("After").add_run(" and gone")._r
    run.addprevious(deleted := docx.oxml.OxmlElement("w:del"))
    deleted.append(run)
    document.save(tmp_path / "a.docx")
    assert documents.read_document(tmp_path / "a.docx").text == "Before\nName:\tAnn Lee\nAfter\nFooter"


LETTER = "Helen Marsh\nhelen.marsh@x.org\n{} She welds. She leads. Hire her.\nRegards,\nHelen Marsh"


@pytest.mark.parametrize(
    ("text", "file", "name", "is_sure", "has_doubt"),
    [
        ("CURRICULUM VITAE\nAnn Lee\nalee@x.org", "1.txt", "Ann Lee", True, False),
        ("# Resume of Dr. Ada Okafor, PhD\nLagos", "Okafor-Ada.md", "Ada Okafor", True, False),
        ("Senior Data Analyst\nSan Jose, CA\nLee, Ann\nLed a team.", "cv.txt", "Ann Lee", True, True),
        (
            "Dear Sir,\nI would like the job.\nSincerely,\nAnn Lee\nann.lee@x.org",
            "1.txt",
            "Ann Lee",
            True,
            False,
        ),
        (LETTER.format("I recommend Ann Lee."), "ann_lee.txt", "Ann Lee", True, False),
        (LETTER.format("Ann is the best."), "letter.txt", "Helen Marsh", False, True),
        (
            "Blue Harbor\nPresented: Xiaolu Feng works well.\nxiaolu.feng@x.org",
            "1.txt",
            "Blue Harbor",
            False,
            True,
        ),
        ("Ann Lee\nWelder", "John_Holm_CV.txt", "Ann Lee", False, True),
        ("Experience\nWelded pipes.", "1.txt", "", False, True),
    ],
)
def test_a_guess_is_sure_only_where_nothing_speaks_against_it(text, file, name, is_sure, has_doubt):
    guess = guess_person(text, file)
    assert (guess.name, guess.is_sure, bool(guess.doubt)) == (name, is_sure, has_doubt)
