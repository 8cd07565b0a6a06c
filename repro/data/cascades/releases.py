"""The layouts of the original releases. Each reader takes a release's files in any order, and yields labelled trees."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from email.utils import parsedate_to_datetime
from typing import Any, NamedTuple

from repro.data.cascades.posts import Post, user_tree
from repro.data.graphset import Integers
from repro.errors import ReproError

DAY = 86_400
WEIBO_BYTES = 4 << 20  # the data of the recorded runs lack the events whose files are this large
_RUMOUR = ("non-rumor", "rumor")
_TRIPLE = r"\['([^']*)', '([^']*)', '([^']*)'\]"


class File(NamedTuple):
    name: str  # from the release's own name down, with slashes
    size: int
    read: Callable[[], bytes]  # good until the next file comes


Trees = Iterator[tuple[str, Integers]]


def weibo(files: Iterable[File], complete: bool) -> Trees:
    """Weibo.txt gives the labels, and Weibo/EVENT.json an event's posts."""
    labels, trees = {}, {}
    for file in files:
        with _parsing(file.name):
            if file.name.endswith("/Weibo.txt"):
                labels = dict(re.findall(r"eid:(\d+)\s+label:([01])", file.read().decode()))
            elif (event := re.search(r"/Weibo/(\d+)\.json$", file.name)) and (complete or file.size < WEIBO_BYTES):
                posts = sorted(map(_weibo_post, json.loads(file.read())), key=lambda post: post.parent is not None)
                trees[event[1]] = user_tree(posts)
    return ((_RUMOUR[int(labels[event])], tree) for event, tree in trees.items() if event in labels)


def pheme(files: Iterable[File]) -> Trees:
    """A thread is a folder in rumours/ or non-rumours/, with a file for each tweet."""
    threads = defaultdict(list)
    for file in files:
        if found := re.fullmatch(r"(.*/(non-)?rumours/\d+)/(source-tweets|(reactions))/\d+\.json", file.name):
            with _parsing(file.name):
                threads[found[1], not found[2]].append((bool(found[4]), file.name, _tweet(json.loads(file.read()))))
    for (folder, rumour), tweets in threads.items():
        with _parsing(folder):
            tweets.sort()
            if tweets[0][0]:
                raise ValueError("it has no source tweet")
            yield _RUMOUR[rumour], user_tree([post for *_, post in tweets])


def twitter(files: Iterable[File], name: str) -> Trees:
    """NAME/label.txt gives the labels, and NAME/tree/SOURCE.txt an edge on each line."""
    labels, trees = {}, {}
    for file in files:
        with _parsing(file.name):
            if file.name.endswith(f"/{name}/label.txt"):
                labels = {source: label for label, source in re.findall(r"([\w-]+):(\d+)", file.read().decode())}
            elif source := re.search(rf"/{name}/tree/(\d+)\.txt$", file.name):
                lines = file.read().decode().strip().splitlines()
                posts = sorted(map(_edge, lines), key=lambda post: post.parent is not None)
                if posts[0].parent is not None:
                    raise ValueError("it has no line for the source")
                trees[source[1]] = user_tree(posts)
    return ((labels[source], tree) for source, tree in trees.items() if source in labels)


def _weibo_post(post: dict[str, Any]) -> Post:
    located = (post["user_location"] or "").strip() not in ("", "其他")  # "other", which is the placeholder
    profile = _profile(post, post["t"] - post["user_created_at"], post["user_description"], located)
    return Post(post["mid"], post["parent"], post["uid"], post["t"], profile)


def _tweet(tweet: dict[str, Any]) -> Post:
    user = tweet["user"]
    time, joined = (parsedate_to_datetime(one["created_at"]).timestamp() for one in (tweet, user))
    profile = _profile(user, time - joined, user["description"], bool((user["location"] or "").strip()))
    return Post(tweet["id"], tweet["in_reply_to_status_id"], user["id"], time, profile)


def _profile(user: dict[str, Any], age: float, description: str | None, located: bool) -> tuple[int, ...]:
    """In the order of PROFILE."""
    followers, followees = user["followers_count"], user["friends_count"]
    values = user["verified"], user["statuses_count"], age // DAY, followers, followees, len(description or ""), located
    return tuple(max(int(value), 0) for value in values)


def _edge(line: str) -> Post:
    """A post's key is its whole triple of user, tweet and minutes, since tweet ids repeat."""
    if not (edge := re.fullmatch(f"{_TRIPLE}->{_TRIPLE}", line.strip())):
        raise ValueError(f"{line[:40]!r} is not an edge")
    return Post(edge.group(4, 5, 6), None if edge[1] == "ROOT" else edge.group(1, 2, 3), edge[4], 60 * float(edge[6]))


@contextmanager
def _parsing(name: str) -> Iterator[None]:
    try:
        yield
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError) as error:
        cause = f"a post lacks the field {error}" if isinstance(error, KeyError) else error
        raise ReproError(f"Cannot import {name.lstrip('/')}, which is not as in the release: {cause}.") from None
