"""The one reader of delimited text, and the text that it writes."""

import csv
import gzip

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from repro.data.formats import table
from repro.errors import ReproError

WANTED = ("user_id", "delay_s")
ROWS = [["007", "1.5"], ["NA", ""]]


@pytest.mark.parametrize(
    ("head", "row", "lines"),
    [
        ("user_id,delay_s\n", "{},{}\n", [2, 3]),
        ("\ufeffUser ID;Delay (s)\r\n", "{};{}\r\n", [2, 3]),
        ("userId\tDELAY-S\r", "{}\t{}\r", [2, 3]),
        ("sep=;\nuser_id\n;;\n\nuser_id;delay_s;\n", ";;\n{};{};\n \n", [7, 10]),
        (" user_id , delay_s \n", ' "{}", {} \n', [2, 3]),
        (",note,user_id,delay_s\n", '0,"two\nlines",{},{}\n', [2, 4]),
        ("", "\ufeffuser_id,delay_s\n{},{},,\n", [2, 4]),
    ],
)
@pytest.mark.parametrize(("name", "pack"), [("a.csv", bytes), ("a.CSV.gz", gzip.compress)])
def test_tables_as_people_save_them(tmp_path, name, pack, head, row, lines):
    (tmp_path / name).write_bytes(pack((head + "".join(row.format(*cells) for cells in ROWS)).encode()))
    found = table.read(tmp_path / name, WANTED)
    assert (tuple(found), found.to_numpy().tolist(), found.index.tolist()) == (WANTED, ROWS, lines)


def test_other_columns_keep_their_names_and_short_rows_are_filled(tmp_path):
    (path := tmp_path / "a.csv").write_text(",User id, My Note \n0,a\n")
    assert table.columns(path, WANTED) == ["user_id", "My Note"] and table.columns(path, ["smiles"]) == []
    assert table.read(path, WANTED, others=True).to_dict("index") == {2: {"user_id": "a", "My Note": ""}}
    path.write_text("user_id\n")
    assert table.read(path, WANTED).shape == (0, 1)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "user_id, delay_s"),
        (b"user_id,delay_s\n1,2\n1,2,5\n", "line 3: it has 3 cells"),
        (b'user_id,delay_s\n1,2\n1,"2\n3,4\n', "line 3: a quotation mark"),
        (b'user_id,delay_s\n1,"2\n' + b"3,4\n" * 50_000, "line 2: .*quotation mark"),
        (b"user_id,User ID\n", "two columns"),
        (b"user_id\n\xe9\n", "UTF-8"),
        ("user_id\n1\n".encode("utf-16"), "UTF-8"),
    ],
    ids=range(7),
)
def test_a_bad_table_is_explained(tmp_path, content, message):
    (tmp_path / "a.csv").write_bytes(content)
    with pytest.raises(ReproError, match=message):
        table.read(tmp_path / "a.csv", WANTED)


AWKWARD = st.text("=+-@' \t\r\n\",;|#1.eé\xa0\u2028", max_size=5) | st.text(max_size=4)


@settings(max_examples=100, deadline=None, derandomize=True, database=None)
@given(st.lists(AWKWARD, min_size=1, max_size=8), st.sampled_from([("a.csv", ","), ("a.tsv", "\t")]))
def test_any_text_comes_back_and_no_cell_is_a_formula(tmp_path_factory, texts, form):
    path = tmp_path_factory.getbasetemp() / form[0]
    table.write(path, WANTED, enumerate(texts))
    assert table.read(path, WANTED)["delay_s"].tolist() == texts
    with path.open(encoding="utf-8", newline="") as file:
        for _, cell in csv.reader(file, delimiter=form[1]):
            if cell.lstrip().startswith(tuple("=+-@")):
                float(cell)
