import pytest

from evenhand.data.text import MAX_BYTES, read_json, read_text
from evenhand.errors import InputError


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_an_accent_far_into_a_file_is_decoded(tmp_path, encoding):
    content = "The old man sat down.\n" * 12_000 + "Le café de mon frère est très apprécié.\n"
    (tmp_path / "a").write_bytes(content.encode(encoding))
    assert read_text(tmp_path / "a")[-50:] == content[-50:]


@pytest.mark.parametrize("content", ["", "BMW, café", "~{ab~}", "\x1b[31mred", "মেয়ে"])
def test_utf8_that_resembles_something_else_is_unchanged(tmp_path, content):
    (tmp_path / "a").write_bytes(content.encode())
    assert read_text(tmp_path / "a") == content


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("none", "does not exist"),
        (".", "is a folder"),
        ("big", "limit of 500 MB"),
        ("big/x", "cannot be read"),
    ],
)
def test_an_unusable_path_is_explained(tmp_path, name, message):
    with (tmp_path / "big").open("wb") as file:
        file.truncate(MAX_BYTES + 1)
    with pytest.raises(InputError, match=message):
        read_text(tmp_path / name)


def test_json_is_read_in_any_encoding(tmp_path):
    (tmp_path / "a").write_text('{"a": ["é"]}', encoding="utf-16")
    assert read_json(tmp_path / "a") == {"a": ["é"]}


@pytest.mark.parametrize(
    ("content", "message"),
    [('{\n "a": [1,', "line 2, column 10"), ("", "is empty"), ("[" * 200_000, "nested too deeply")],
    ids=["cut off", "empty", "deep"],
)
def test_broken_json_is_explained(tmp_path, content, message):
    (tmp_path / "a.json").write_text(content)
    with pytest.raises(InputError, match=f"a.json.*{message}"):
        read_json(tmp_path / "a.json")
