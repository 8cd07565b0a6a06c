"""From the posts of one thread to a tree of its users. Ids and absolute times go no further than here."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class Post(NamedTuple):
    key: Hashable
    parent: Hashable  # another post's key
    user: Hashable
    time: float  # in seconds
    profile: tuple[int, ...] = ()


def user_tree(posts: Sequence[Post]) -> NDArray[np.int64]:
    """[users, 2 + features]: the parent, the delay and the profile, in time order. The source's post comes first.

    Of posts with one key, the first counts. A post whose parent is absent hangs from the source, and one dated before
    its parent takes the parent's time. Ties go by depth, and then by the given order. A user is placed by their first
    post, under the author of its parent.
    """
    place: dict[Hashable, int] = {}
    for k, post in enumerate(posts):
        place.setdefault(post.key, k)
    children = defaultdict(list)
    for k in list(place.values())[1:]:
        children[place.get(posts[k].parent, 0)].append(k)
    reached = [(posts[0].time, 0, 0, 0)]
    for time, depth, k, _ in reached:  # the list grows as it is walked
        reached += [(max(posts[child].time, time), depth + 1, child, k) for child in children.pop(k, ())]
    if children:
        raise ValueError("its posts reply to each other in a cycle")
    node: dict[Hashable, int] = {}
    rows = []
    for time, depth, k, parent in sorted(reached):
        if posts[k].user not in node:
            rows.append((node[posts[parent].user] if depth else -1, round(time - posts[0].time), *posts[k].profile))
            node[posts[k].user] = len(node)
    return np.array(rows, np.int64)
