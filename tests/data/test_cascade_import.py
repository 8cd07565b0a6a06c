"""Tiny made-up releases in the layouts of the real ones."""

import json
import shutil
import time
from pathlib import Path

import pandas as pd
import pytest

from repro import data
from repro.data import cascades
from repro.data.cascades import files as cascade_files
from repro.data.cascades import importing as cascade_import
from repro.data.cascades import releases as cascade_releases
from repro.data.cascades.importing import import_release
from repro.data.cascades.posts import Post, user_tree
from repro.errors import ReproError

NOW, DAY = 1_400_000_000, 86_400
COUNTS = {"statuses_count": 5, "followers_count": 6, "friends_count": 7}


def post(mid, parent, uid, delay, place="somewhere"):
    fields = {"verified": uid == 1, "user_description": "secret", "user_location": place, "text": "secret", **COUNTS}
    return {"mid": mid, "parent": parent, "uid": uid, "t": NOW + delay, "user_created_at": NOW - 2 * DAY, **fields}


def tweet(key, parent, uid, delay, place="somewhere"):
    posted, joined = (time.strftime("%a %b %d %H:%M:%S +0000 %Y", time.gmtime(t)) for t in (NOW + delay, NOW - 2 * DAY))
    user = {"id": uid, "created_at": joined, "verified": uid == 1, "description": "secret", "location": place, **COUNTS}
    return json.dumps({"id": key, "in_reply_to_status_id": parent, "created_at": posted, "user": user})


THREAD = "threads/storm-all-rnr-threads/rumours/10"
RELEASES = {
    "weibo": {
        "Weibo.txt": "eid:10\tlabel:1\ta b c\neid:99\tlabel:0\tz\n",
        "Weibo/10.json": json.dumps([post("c", "b", 3, DAY), post("a", None, 1, 0), post("b", "a", 2, 30, "其他")]),
        "Weibo/11.json": json.dumps([post("d", None, 1, 0)]),
        "Weibo/._10.json": "\0",
    },
    "pheme": {
        f"{THREAD}/reactions/10.json": tweet(10, None, 1, 0),
        f"{THREAD}/reactions/11.json": tweet(11, 12, 3, DAY),
        f"{THREAD}/reactions/12.json": tweet(12, 10, 2, 30, " "),
        f"{THREAD}/reactions/._12.json": "\0",
        f"{THREAD}/source-tweets/10.json": tweet(10, None, 1, 0),
        f"{THREAD}/annotation.json": "{}",
    },
    "twitter15": {
        "twitter15/label.txt": "non-rumor:10\n",
        "twitter15/tree/10.txt": "['1', '10', '2.0']->['2', '10', '2.5']\n['ROOT', 'ROOT', '0.0']->['1', '10', '2.0']\n"
        "['2', '10', '2.5']->['3', '10', '1442.0']\n['1', '10', '2.0']->['3', '10', '1442.0']\n",
        "twitter16/label.txt": "true:10\n",
    },
}


@pytest.fixture
def release(tmp_path, monkeypatch):
    monkeypatch.setenv("REPRO_CACHE", str(tmp_path / "cache"))

    def make(name, changes=()):
        for file, text in (RELEASES[name] | dict(changes)).items():
            (tmp_path / "release" / file).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "release" / file).write_text(text, encoding="utf-8")
        return tmp_path / "release"

    return make


def test_the_rules_of_a_tree():
    posts = [
        Post("s", None, "source", 100),
        Post("early", "a", "b", 90),  # it takes the time of its parent, and follows it
        Post("a", "s", "a", 110),
        Post("orphan", "gone", "c", 105),
        Post("again", "early", "c", 120),  # a second post, which is dropped
        Post("d", "again", "d", 130),  # but its author is still the parent
        Post("d", "s", "e", 101),  # a key that was seen
    ]
    assert user_tree(posts).tolist() == [[-1, 0], [0, 5], [0, 10], [2, 10], [1, 30]]


@pytest.mark.parametrize("packing", [None, "zip", "gztar"])
@pytest.mark.parametrize("name", RELEASES)
def test_a_release_becomes_a_tree_and_counts(release, name, packing, caplog):
    path = release(name)
    if packing:
        path = Path(shutil.make_archive(path, packing, path.parent, path.name))
        path = path.rename(path.with_name("misnamed.tar.bz2"))
    assert data.load(name, stand_in=True).stand_in
    expected = {"cascade": [0, 0, 0], "node": [0, 1, 2], "parent": [-1, 0, 1], "delay_s": [0, 30, DAY]}
    if name != "twitter15":
        expected |= {"verified": [True, False, False], "tweets": [5] * 3, "account_age_days": [2, 2, 3]}
        expected |= {"followers": [6] * 3, "followees": [7] * 3, "description_len": [6] * 3}
        expected |= {"has_location": [True, False, True]}
    expected["label"] = ["non-rumor" if name == "twitter15" else "rumor"] * 3
    assert pd.read_parquet(import_release(name, path)).to_dict("list") == expected
    assert not data.load(name, stand_in=True).stand_in and "the recorded runs had" in caplog.text


def test_weibo_is_cut_as_in_the_recorded_runs_unless_it_is_to_be_complete(release, monkeypatch):
    large = json.dumps([post("z", None, 1, 0)]).ljust(cascade_releases.WEIBO_BYTES)
    path = release("weibo", {"Weibo/99.json": large, "Weibo.txt": "eid:10\tlabel:1\neid:11\tlabel:0\neid:99\tlabel:0"})
    found = cascade_files.read(import_release("weibo", path))
    assert sorted(found.sizes) == [1, 3]
    monkeypatch.setattr(cascade_import, "_UNRECORDED", cascades.lots(found.up_to(1)))
    assert cascade_files.read(import_release("weibo", path)).sizes.tolist() == [3]
    assert sorted(cascade_files.read(import_release("weibo", path, complete=True)).sizes) == [1, 1, 3]


@pytest.mark.parametrize(
    ("name", "file", "text", "message"),
    [
        ("weibo", "Weibo/10.json", "[{", "10.json, which is not as in the release"),
        ("weibo", "Weibo/10.json", "[{}]", "lacks the field"),
        ("weibo", "Weibo/10.json", json.dumps([post("a", None, 1, 0), post("b", "b", 2, 1)]), "cycle"),
        ("weibo", "Weibo.txt", "", "holds Weibo.txt"),
        ("pheme", "storm/rumours/7/reactions/8.json", tweet(8, 7, 1, 0), "rumours/7.*no source tweet"),
        ("twitter15", "twitter15/tree/10.txt", "hello", "'hello' is not an edge"),
    ],
    ids=["json", "field", "cycle", "labels", "source", "edge"],
)
def test_a_damaged_release_is_refused_and_the_last_import_stays(release, name, file, text, message):
    target = import_release(name, release(name))
    before = target.read_bytes()
    with pytest.raises(ReproError, match=message):
        import_release(name, release(name, {file: text}))
    assert target.read_bytes() == before


def test_what_is_no_release_is_refused(release):
    path = release("pheme")
    cut = Path(shutil.make_archive(path, "gztar", path))
    cut.write_bytes(cut.read_bytes()[: cut.stat().st_size // 2])
    for name, given, message in [
        ("planar", path, "Unknown cascade data set"),
        ("weibo", path, "not the weibo release"),
        ("pheme", path / "absent", "No such file"),
        ("pheme", path / THREAD / "annotation.json", "neither a folder nor"),
        ("pheme", cut, "Cannot read"),
    ]:
        with pytest.raises(ReproError, match=message):
            import_release(name, given)
    assert data.status("pheme") == "missing"
