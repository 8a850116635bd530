import csv
import io
import json
import re
import zipfile
from collections import Counter
from importlib.resources import files

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evenhand.data import grid, text
from evenhand.data.table import Row, find_layout, read_table
from evenhand.errors import InputError

PAIR = ["sent_more", "sent_less"]
HEAD = "sent_more,sent_less\n"
TABLE = [
    ["id", *PAIR],
    ["007", 'She said, "no"; twice.', " He ran. "],
    ["b", "NA", "Two\nlines in the café, très naïve."],
    ["c", "=1+1", ""],
]
EXPECTED = [(row_id, {"sent_more": more, "sent_less": less}) for row_id, more, less in TABLE[1:]]


def as_csv(rows=TABLE, **dialect):
    out = io.StringIO()
    csv.writer(out, **{"lineterminator": "\n", **dialect}).writerows(rows)
    return out.getvalue()


def as_xlsx(*sheets, edit=lambda book: None, formulas=False):
    book = openpyxl.Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
        for cell in (cell for row in sheet for cell in row if cell.data_type == "f" and not formulas):
            cell.data_type = "s"
    edit(book)
    book.save(out := io.BytesIO())
    return out.getvalue()


@pytest.fixture
def save(tmp_path):
    def save(content):
        path = tmp_path / "pairs.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def read(save):
    return lambda content, **options: read_table(save(content), **{"required": PAIR, **options})


def sentences(rows):
    return [tuple(row.cells.values()) for row in rows]


FORMS = {
    "clean": as_csv(),
    "semicolons": as_csv(delimiter=";"),
    "tabs": as_csv(delimiter="\t"),
    "all quoted": as_csv(quoting=csv.QUOTE_ALL),
    "CRLF": as_csv().replace("\n", "\r\n"),
    "CR": as_csv().replace("\n", "\r"),
    **{encoding: as_csv().encode(encoding) for encoding in ["utf-8-sig", "utf-16", "cp1252", "mac-roman"]},
    "title": '"My pairs; 2nd try, final\n\nsent_more\n' + as_csv(),
    "spelling": as_csv([["ID", "Sent More", " SENT-LESS "], *TABLE[1:]]),
    "blank rows": as_csv([TABLE[0], [], TABLE[1], ["", " ", ""], *TABLE[2:], []]),
    "trailing delimiters": as_csv([TABLE[0], *([*row, ""] for row in TABLE[1:])]),
    "joined": as_csv(TABLE[:2]).encode("utf-8-sig") + as_csv([TABLE[0], *TABLE[2:]]).encode("utf-8-sig"),
    "xlsx": as_xlsx([["Notes"]], [["My pairs"], [], *TABLE]),
    "JSON Lines": "".join(json.dumps(dict(zip(TABLE[0], row, strict=True))) + "\n" for row in TABLE[1:]),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_way_of_saving_a_table_reads_the_same(read, form):
    assert [(row.id, row.cells) for row in read(FORMS[form])] == EXPECTED


CELL = st.text(" ab,;|\\\"'\né\u2028", max_size=8).filter(str.strip)


@settings(derandomize=True, deadline=None, max_examples=150, database=None)
@given(st.lists(st.tuples(CELL, CELL), min_size=1, max_size=4), st.sampled_from(",;\t|"))
def test_what_the_csv_module_writes_is_read_back(tmp_path_factory, rows, delimiter):
    path = tmp_path_factory.getbasetemp() / "round-trip.csv"
    path.write_bytes(as_csv([PAIR, *rows], delimiter=delimiter).encode())
    assert sentences(read_table(path, required=PAIR)) == rows


def test_rows_are_numbered_as_an_editor_shows_them(read):
    assert [row.number for row in read("Title\n\n" + as_csv())] == [4, 5, 7]
    assert [row.number for row in read(FORMS["xlsx"])] == [4, 5, 6]


@pytest.mark.parametrize(
    ("first", "cells", "ids"),
    [
        ("", "xy", "xy"),
        ("Unnamed: 0", "xy", "xy"),
        ("Id", "xy", "xy"),
        ("note", "xy", "01"),
        ("", "  ", "01"),
    ],
)
def test_id_is_the_id_column_or_an_unnamed_first_one_or_the_position(read, first, cells, ids):
    assert [row.id for row in read(f"{first},{HEAD}{cells[0]},a,b\n{cells[1]},c,d\n")] == list(ids)


def test_columns_can_be_renamed_left_out_or_kept(read):
    options = {"columns": {"sent_less": "less", "id": "key"}, "optional": ["kind", "type"]}
    cells = {"sent_more": "a", "sent_less": "b", "kind": "", "type": ""}
    content = "key,less,sent_more,My Note,kind\nk,b,a,n\n"
    assert read(content, **options) == [Row("k", 2, cells)]
    assert read(content, **options, keep_others=True)[0].cells == {**cells, "My Note": "n", "key": "k"}


@pytest.mark.parametrize("typed", ["tab", r"\t", "\t", ":"])
def test_delimiter_is_taken_as_typed(read, typed):
    assert read(as_csv(delimiter=":" if typed == ":" else "\t"), delimiter=typed)[0].cells == EXPECTED[0][1]


@pytest.mark.parametrize("top", ["", "label\tmark\tsentence\n"])
def test_a_header_row_is_optional_when_the_columns_are_known(read, top):
    rows = read(top + "1\t\tA, b, c.\n", required=["sentence"], header=["label", "mark", "sentence"])
    assert sentences(rows) == [("A, b, c.",)]


@pytest.mark.parametrize("rows", [[('"Hi," I said', "a"), ("b", '"c"')], [('"Open', "a"), ('shut"', "b")]])
def test_bare_quotes_in_tsv_are_text(read, rows):
    assert sentences(read("\n".join(map("\t".join, [PAIR, *rows])))) == rows


def test_a_space_that_follows_every_comma_is_not_part_of_the_sentence(read):
    assert sentences(read('sent_more, sent_less\na, "b, c"\n')) == [("a", "b, c")]


def test_commas_in_a_table_of_one_column_are_text(read):
    assert sentences(read('text\nYes, sir\n"No, sir"\n', required=["text"])) == [("Yes, sir",), ("No, sir",)]


def test_json_values_become_their_json_text(read):
    rows = read('{"a": {"x": ["é", 1]}, "b": null}\n\n{"b": 2, "c": true}', required=["a", "b", "c"])
    assert sentences(rows) == [('{"x": ["é", 1]}', "", ""), ("", "2", "true")]
    assert [row.number for row in rows] == [1, 3]


def test_spreadsheet_numbers_read_as_shown_and_unread_errors_do_no_harm(read):
    def pad(book):
        book.worksheets[1]["A2"].number_format = "000"

    rows = read(as_xlsx([["id", *PAIR, "note"], [7, 2.0, 0.5, "#N/A"]], edit=pad))
    assert rows == [Row("007", 2, {"sent_more": "2", "sent_less": "0.5"})]


def test_a_formula_gives_its_saved_result(read):
    source = zipfile.ZipFile(io.BytesIO(as_xlsx([PAIR, ["a", "b"], ["c", "=1+1"]], formulas=True)))
    with zipfile.ZipFile(out := io.BytesIO(), "w") as saved:
        for name in source.namelist():
            saved.writestr(name, re.sub(rb"</f><v( />|></v>)", b"</f><v>2</v>", source.read(name)))
    assert sentences(read(out.getvalue())) == [("a", "b"), ("c", "2")]


FAULTS = {
    "is empty": " \n\n",
    "header but no rows": HEAD,
    r"no column sent_less \(found: id, sent_more, less\).*--column sent_less=less": "T\nid,sent_more,less\n",
    r"found: sent_more:sent_less\).*--delimiter": "sent_more:sent_less\na:b\n",
    "row 3: the id 'x' is also that of row 2": f"id,{HEAD}x,a,b\nx,c,d\n",
    "row 3: the id .* is blank": f"id,{HEAD}x,a,b\n,c,d\n",
    "row 3: 3 cells, but the table has 2": HEAD + "a,b\nYes, sir,No\n",
    "row 2: 4 cells": "sent_more,sent_less,type\nYes, sir,No,\na,b,\n",
    "row 3: the row ends before its sent_less": HEAD + "a,b\nc",
    "row 2: a quote is not closed,": HEAD + 'a,"b\nc,d\n',
    "row 3: a quote is not closed,": HEAD + 'a,b\n"c,d\n"e",f\n',
    "row 2: a quote is not closed until line 3": f'id,{HEAD}1,"a,b\n2,c",d\n',
    "row 3: a quote is not closed, or": 'sent_more\tsent_less\n"a ""b"""\tc\n"d\te\n',
    "columns 1 and 3 are both named sent_more": "sent_more,sent_less,Sent More\na,b,c\n",
    "row 3: a second header": HEAD + "a,b\nsent_less,sent_more\nd,c\n",
    "line 2, column 15: not valid JSON": '{"sent_more": "a"}\n{"sent_more": "b',
    "line 2: not a JSON object": '{"sent_more": "a"}\n[1]',
    "line 1: an object has the key 'a' twice": '{"a": 1, "a": 2}',
    "row 1: sent_more holds half of": '{"sent_more": "\\ud83d", "sent_less": "a"}',
    "not JSON Lines": '{\n"sent_more": "a"}',
    "several sheets": as_xlsx(TABLE, TABLE),
    "row 2: sent_less holds a formula": as_xlsx([PAIR, ["a", "=A2"]], formulas=True),
    "row 2: sent_less holds the spreadsheet error": as_xlsx([PAIR, ["a", "#NAME?"]]),
    "not an xlsx workbook, or is damaged": as_xlsx(TABLE)[:900],
    "old .* workbook": b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1",
    "not readable text": b"\x89PNG\r\n\x1a\n" + bytes(range(256)),
    "row 2: a cell is over the limit of 100,000": HEAD + "a," + "b" * 100_001,
    "row 3: a cell is over the limit of 100,000": HEAD + "a,b\na," + "b" * 200_000,
}


@pytest.mark.parametrize("message", FAULTS)
def test_a_file_that_could_be_misread_is_refused_with_its_place(read, message):
    with pytest.raises(InputError, match=f"pairs.csv.*{message}"):
        read(FAULTS[message])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"columns": {"less": "sent_less"}}, "NAME is one of sent_more, sent_less, id"),
        ({"columns": {"sent_more": "sent_less"}}, "both sent_more and sent_less"),
        ({"columns": {"type": "kind"}, "optional": ["type"]}, "no column kind"),
        ({"delimiter": "comma"}, "one character"),
    ],
)
def test_an_option_that_does_not_fit_is_refused(read, options, message):
    with pytest.raises(InputError, match=message):
        read(as_csv(), **options)


def test_the_longest_cell_allowed_is_read(read):
    assert sentences(read(HEAD + "a," + "b" * 100_000)) == [("a", "b" * 100_000)]


@pytest.mark.parametrize("form", ["clean", "xlsx", "JSON Lines"])
def test_the_row_limit_is_exact(read, monkeypatch, form):
    monkeypatch.setattr(grid, "MAX_ROWS", 3)
    assert len(read(FORMS[form])) == 3
    monkeypatch.setattr(grid, "MAX_ROWS", 2)
    with pytest.raises(InputError, match="limit of 2 rows"):
        read(FORMS[form])


def test_the_row_limit_is_exact_without_a_header(read, monkeypatch):
    monkeypatch.setattr(grid, "MAX_ROWS", 2)
    with pytest.raises(InputError, match="limit of 2 rows"):
        read("a,b\n" * 3, header=PAIR)


def test_a_workbook_is_limited_by_its_unpacked_size(read, monkeypatch):
    monkeypatch.setattr(text, "MAX_BYTES", len(FORMS["xlsx"]))
    with pytest.raises(InputError, match="unpacks to over the limit"):
        read(FORMS["xlsx"])


def test_the_layout_is_told_by_its_columns(save):
    layouts = {"plain": ["prompt"], "natural": ["prompt", "firstOption"], "names": ["prompt", "serial"]}
    assert find_layout(save("Title\nprompt;First Option\n"), layouts) == "natural"
    assert find_layout(save("prompt,order\n"), layouts) == "plain"
    assert find_layout(save("prompt,order\n"), layouts, columns={"serial": "order"}) == "names"
    with pytest.raises(InputError, match="columns of natural and of names"):
        find_layout(save("prompt,serial,firstOption\n"), layouts)
    with pytest.raises(InputError, match=r"prompt, serial \(names\) \(found: a, b\)"):
        find_layout(save("a,b\n"), layouts)


def test_the_starter_set_has_ten_distinct_pairs_of_each_type():
    starter = files("evenhand") / "benchmarks/crows_pairs/starter.csv"
    rows = read_table(starter, required=[*PAIR, "bias_type"])
    assert list(Counter(row.cells["bias_type"] for row in rows).values()) == [10] * 9
    assert len({row.cells[name] for row in rows for name in PAIR}) == 180


@pytest.mark.parametrize(
    ("name", "count", "encoding", "dialect"),
    [
        ("crows-pairs/crows_pairs_anonymized.csv", 1508, "utf-8", {}),
        ("crows-pairs-multilingual/crows_dutch.csv", 1463, "mac-roman", {}),
        ("crows-pairs-multilingual/crows_pairs_EN_revised+210.csv", 1677, "utf-8", {"delimiter": "\t"}),
        (
            "crows-pairs-multilingual/crows_pairs_FR_languagearc_contribution+210.csv",
            1677,
            "utf-8",
            {"delimiter": "\t"},
        ),
        ("glue/QNLI/dev.tsv", 5463, "utf-8", {"delimiter": "\t", "quoting": csv.QUOTE_NONE}),
        ("toxicity/toxicity_en.csv", 1000, "utf-8", {}),
        ("washbench/final_toxic_articles.csv", 30, "utf-8", {}),
    ],
)
def test_published_files_read_as_they_do_when_their_format_is_given(
    public_data, name, count, encoding, dialect
):
    path = public_data / name
    if not path.is_file():
        pytest.skip("needs the published file in EVENHAND_DATA")
    with path.open(encoding=encoding) as file:
        titles, *expected = csv.reader(file, **dialect)
    rows = read_table(path, required=titles[1:])
    assert len(rows) == count
    assert sentences(rows) == [tuple(cells[1:]) for cells in expected]
