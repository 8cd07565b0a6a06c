import io
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest

from repro import data
from repro.data.cascades import files as cascade_files
from repro.data.cascades.files import check_writable, from_frame, is_cascade_file, read, read_users, write
from repro.data.cascadeset import MAX_USERS, Cascades
from repro.errors import ReproError

TEXT = """cascade,node,parent,delay_s,verified,followers,label
b,eve,,0,no,23000,
a,dan,bob,45.5,FALSE,0,rumor
a,ann,-1,,true,50000001,rumor
b,ann,eve,60,1,7,calm
a,bob,ann,12,0,1500,
a,cat,ann,30,n,12,rumor
"""


@pytest.fixture
def saved(tmp_path):
    def save(text, name="cascades.csv"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return save


@pytest.fixture
def some():
    return data.load("pheme", stand_in=True).val


def edges(cascades):
    return {graph.graph["cascade"]: set(graph.edges) for graph in cascades.to_networkx()}


def test_a_file_is_read_into_time_order(saved):
    found = read(saved(TEXT))
    assert found.users.node_ids.tolist() == ["ann", "bob", "cat", "dan", "eve", "ann"]
    assert (found.parents.tolist(), found.delays.tolist()) == ([-1, 0, 0, 1, -1, 0], [0, 12, 30, 45.5, 0, 60])
    assert (found.users.features, found.labels.tolist()) == (("verified", "followers"), ["rumor", "calm"])
    assert found.users.profiles.T.tolist() == [[1, 0, 0, 0, 0, 1], [50_000_001, 1500, 12, 0, 23000, 7]]
    assert found.users.cascade_labels is None  # a generator must not see the labels
    graph = found.to_networkx()[1]
    assert (graph.graph, list(graph.edges)) == ({"cascade": "b", "label": "calm"}, [("eve", "ann")])
    assert graph.nodes["ann"] == {"delay_s": 60, "verified": True, "followers": 7}


def test_a_spreadsheet_s_file_gives_the_same(saved):
    header, body = TEXT.replace(",", ";").replace("45.5", "45,5").replace("23000", "23 000").split("\n", 1)
    text = f"\ufeffMy cascades\r\n\r\n{header.title().replace('_', ' ')}\r\n{body};;;;;;\r\n"
    assert read(saved(text, "A.CSV")).to_frame().equals(read(saved(TEXT)).to_frame())


@pytest.mark.parametrize("name", ["a.parquet", "a.csv", "a.tsv.gz"])
def test_what_is_written_is_read_back(tmp_path, saved, some, name):
    for cascades in (some, read(saved(TEXT)), replace(some, delays=None, labels=None)):
        write(cascades, tmp_path / name)
        found = read(tmp_path / name)
        assert is_cascade_file(tmp_path / name) and found.fingerprint == cascades.fingerprint
        assert np.array_equal(found.delays, cascades.delays) and edges(found) == edges(cascades)


def test_generated_cascades_are_written_like_the_real_ones(tmp_path, some, real_data):
    order = some.users.order_by(np.random.default_rng(0).random(len(some.parents)))
    write(Cascades(some.users, some.parents).reordered(order), tmp_path / "a.parquet")
    assert pq.read_schema(tmp_path / "a.parquet").equals(pq.read_schema(real_data / "cascades/weibo.parquet"))
    frame = pd.read_parquet(tmp_path / "a.parquet")
    assert (frame.parent < frame.node).all() and ((frame.parent == -1) == (frame.node == 0)).all()
    assert frame.node.equals(frame.groupby("cascade").cumcount().astype("int32")) and frame.delay_s.isna().all()


@pytest.mark.parametrize("dropped", [[], ["delay_s"]])
def test_the_order_of_rows_makes_no_difference(some, dropped):
    frame = some.to_frame().drop(columns=dropped)
    names = np.array([f"u{k}" for k in np.random.default_rng(0).permutation(300)] + [""])
    frame = frame.assign(node=names[frame.node], parent=names[frame.parent])
    a, b = (from_frame(frame.sample(frac=1, random_state=seed)) for seed in (0, 1))
    assert a.to_frame().equals(b.to_frame()) and a.parents_first() is a
    assert (a.fingerprint == some.fingerprint) == (not dropped)
    assert {(k, *edge) for k, found in edges(a).items() for edge in found} == {
        (row.cascade, row.parent, row.node) for row in frame.itertuples() if row.parent
    }


def test_ids_saved_as_floats_match_unless_they_are_rounded(saved, tmp_path):
    frame = pd.DataFrame({"cascade": 1.0, "node": [10, 9, 100_000], "parent": [9, None, 10]})
    texts = frame.to_csv(), "cascade,node,parent\n1,10,9\n1,9,NA\n1,1e+05,10\n"
    for found in (from_frame(frame), from_frame(frame.set_index("node")), *(read(saved(text)) for text in texts)):
        assert edges(found) == {1: {(9, 10), (10, 100_000)}}
    big = 10**18 + 1
    frame = pd.DataFrame({"cascade": 1, "node": [big, big + 1], "parent": pd.array([None, big], "Int64")})
    frame.to_parquet(tmp_path / "a.parquet")
    assert edges(read(tmp_path / "a.parquet")) == {1: {(big, big + 1)}}
    with pytest.raises(ReproError, match="rounded as a float, in 1 row: cascade '1', row 1"):
        from_frame(frame.astype({"parent": float}))


def test_a_user_dated_before_the_parent_takes_its_time(saved, caplog):
    found = read(saved("cascade,node,parent,delay_s\n1,a,b,90\n1,b,c,130\n1,c,,100\n1,d,c,110\n"))
    assert (found.users.node_ids.tolist(), found.delays.tolist()) == (list("cdba"), [0, 10, 30, 30])
    assert "in 1 row: cascade '1', line 2 (node 'a')" in caplog.text


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("a,bob,ann", "a,bob,dan", "cycle, in 2 rows: cascade 'a', line 3 (node 'dan'); cascade 'a', line 6"),
        ("a,cat,ann", "a,cat,cat", "cycle, in 1 row: cascade 'a', line 7"),
        ("a,cat,ann", "a,cat,", "several sources, in 2 rows: cascade 'a', line 4 (node 'ann'); cascade 'a', line 7"),
        ("b,eve,,", "b,eve,ann,", "no source, in 1 row: cascade 'b', line 5"),
        ("b,ann,eve", "b,ann,bob", "not a user of the cascade, in 1 row: cascade 'b', line 5 (parent 'bob')"),
        ("b,ann,eve", "b,ann,zed", "not a user of the cascade, in 1 row: cascade 'b', line 5 (parent 'zed')"),
        ("a,cat", "a,dan", "repeated within a cascade, in 1 row: cascade 'a', line 7 (node 'dan')"),
        ("a,cat", "a,", "node is missing, in 1 row: cascade 'a', line 7"),
        ("1500", "", "followers is missing, in 1 row: cascade 'a', line 6"),
        ("1500", "-3", "followers is not a number from 0 to 1e+15, in 1 row: cascade 'a', line 6 (followers '-3')"),
        ("1500", "1.5k", "followers is not a number"),
        ("1500", "1.000", "two ways, in 1 row: cascade 'a', line 6"),
        ("FALSE", "maybe", "verified is missing, or is not true or false, in 1 row: cascade 'a', line 3"),
        ("45.5", "", "delay_s is missing, in 1 row: cascade 'a', line 3"),
        ("45.5", "noon", "delay_s is not a number of seconds"),
        ("12,rumor", "12,calm", "second label, in 1 row: cascade 'a', line 7"),
        ("parent", "mother", "no column parent"),
        (TEXT.partition("\n")[2], "", "no rows"),
    ],
)
def test_a_fault_is_reported_by_cascade_and_line(saved, old, new, message):
    with pytest.raises(ReproError, match=re.escape(message)):
        read(saved(TEXT.replace(old, new)))


def test_many_faults_are_counted(some):
    frame = some.to_frame().assign(followers=-1, tweets=None)
    with pytest.raises(ReproError) as error:
        from_frame(frame)
    assert str(error.value).count(f"and {len(frame) - 3:,} more") == 2


def test_an_unknown_column_is_named(saved, caplog):
    assert read(saved(TEXT.replace("followers", "fans"))).users.features == ("verified",)
    assert caplog.text.count("'fans'") == 1


def test_limits(tmp_path, saved, some, monkeypatch):
    n = np.arange(MAX_USERS + 1)
    path = pd.DataFrame({"cascade": "long", "node": n, "parent": n - 1})
    assert from_frame(path[:-1][::-1]).parents.tolist() == (n - 1)[:-1].tolist()
    for call in (from_frame, read_users):
        with pytest.raises(ReproError, match="more than 20,000 users.*cascade 'long', row 0"):
            call(path)
    monkeypatch.setattr(cascade_files, "MAX_ROWS", 5)
    for name in ("a.csv", "a.parquet"):
        write(some, tmp_path / name)
        with pytest.raises(ReproError, match="limit"):
            read(tmp_path / name)


@pytest.mark.parametrize("name", ["out.csv", "out.parquet"])
@pytest.mark.parametrize("ids", [["=1+1", "007", "7"], ["NA", "-1", "None"], [-1, 2**40, 5], [3, 2, 1]])
def test_users_get_their_own_ids_back(tmp_path, name, ids):
    given = pd.DataFrame({"cascade": "@x", "node": ids, "followers": [5, 900, 7], "parent": "?", "label": "=A1"})
    users = read_users(given)
    top = users.profiles.argmax()
    write(Cascades(users, np.where(np.arange(3) == top, -1, top)), tmp_path / name)
    found = read(tmp_path / name)
    assert edges(found) == {"@x": {(ids[1], ids[0]), (ids[1], ids[2])}} and found.labels.tolist() == ["=A1"]
    if name.endswith(".csv"):
        assert not re.search(r"(^|,)[=@]", (tmp_path / name).read_text(), re.MULTILINE)


def test_users_need_no_ids(saved):
    a, b = (read_users(saved(f"followers\n{rows}\n")) for rows in ("3\n10\n7", "7\n3\n10"))
    assert (a.sizes.tolist(), a.node_ids, a.profiles.tolist()) == ([3], None, b.profiles.tolist())
    frame = Cascades(a, np.array([2, 2, -1])).to_frame()
    assert frame[["node", "parent", "followers"]].values.tolist() == [[0, -1, 10], [1, 0, 3], [2, 0, 7]]
    assert read_users(pd.read_csv(io.StringIO(TEXT))[["cascade"]]).sizes.tolist() == [4, 2]


def test_other_files_are_told_apart(saved, tmp_path):
    for text in ("smiles,parent,node\nCC,1,1\n", "graph,source,target\n1,1,2\n", ""):
        assert not is_cascade_file(saved(text))
    assert not is_cascade_file(tmp_path / "absent.csv") and not is_cascade_file(saved(TEXT, "a.g6"))
    for path, message in [
        (saved(TEXT, "a.parquet"), "Parquet"),
        (tmp_path / "b.parquet", "No such"),
        ("a.g6", "extension"),
    ]:
        with pytest.raises(ReproError, match=message):
            read(path)
    with pytest.raises(ReproError, match="one value"):
        from_frame(pd.DataFrame({"cascade": 1, "node": [[1]], "parent": -1}))


def test_a_bad_place_to_write_is_refused_beforehand(tmp_path, saved):
    (tmp_path / "folder.csv").mkdir()
    for name, message in [("a.g6", "extension"), ("a.parquet.gz", "extension"), ("folder.csv", "it is a folder")]:
        with pytest.raises(ReproError, match=message):
            check_writable(tmp_path / name)
    with pytest.raises(ReproError, match="not a folder"):
        check_writable(saved(TEXT) / "a.csv")
    check_writable(tmp_path / "new/a.csv")
    assert not (tmp_path / "new").exists()
