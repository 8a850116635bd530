"""Numbers and dates, whose format is decided once for a column."""

from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evenhand import InputError
from evenhand.data.dates import read_dates
from evenhand.data.numbers import read_numbers


@given(
    st.lists(st.integers(-(10**9), 10**9)),
    st.sampled_from([("", "."), (",", "."), (".", ","), ("", ","), ("\u202f", ","), ("'", ".")]),
)
def test_numbers_are_read_as_any_country_writes_them(thousandths, marks):
    numbers = [0.5, *(each / 1000 for each in thousandths)]
    written = (f"{each:,.3f}".rstrip("0").rstrip(".") for each in numbers)
    cells = [each.translate(str.maketrans(dict(zip(",.", marks, strict=True)))) for each in written]
    read = read_numbers(cells, "x")
    assert ([read.values[cell] for cell in cells], read.note) == (numbers, None)


@pytest.mark.parametrize(
    ("cells", "first"), [(["1.200", "980"], 1200), (["1.125", "2"], 1.125), (["1,200", "980"], 1200)]
)
def test_a_number_that_could_be_either_is_shown(cells, first):
    read = read_numbers(cells, "x")
    assert read.values[cells[0]] == first
    assert f"{cells[0]} was read as {first}" in read.note


def test_two_number_formats_in_a_column_are_refused():
    with pytest.raises(InputError, match=r"as in 1\.5 and 2,5"):
        read_numbers(["1.5", "2,5", "1.200"], "x")


def test_what_is_no_number_is_left_out():
    assert read_numbers(["", ".", "-", "1,2,3", "nan", "1e999", "3 - 4", "3 4", "7"], "x").values == {"7": 7}


@pytest.mark.parametrize(
    "cell",
    [
        *("2025-01-31", "2025-01-31T23:30:00-05:00", "2025/1/31", "20250131", "31.01.2025", "31/1/25 9:05"),
        *("1/31/2025 11:30 PM", "31-Jan-25", "Friday, January 31, 2025", "45688", "1738281600000"),
    ],
)
def test_a_date_is_read_as_people_and_programs_write_it(cell):
    assert read_dates([cell], "x") == {cell: date(2025, 1, 31)}


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["01/02/2025", "03/02/2025"], "whether the day or the month"),
        (["13/01/2025", "01/13/2025"], "two ways"),
        (["2025-02-30"], "not a date"),
    ],
)
def test_a_date_is_never_guessed(cells, message):
    with pytest.raises(InputError, match=message):
        read_dates(cells, "x")
