"""From a table with one row for each user to `Users` or `Cascades`. The order of the rows makes no difference."""

import logging
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from repro.data.cascades.sheet import EMPTY, MAX_VALUE, Sheet
from repro.data.cascadeset import FLAGS, MAX_USERS, PROFILE, Cascades, Users
from repro.data.forests import on_cycles, path_maxima
from repro.data.graphset import Integers

_NO_PARENT = ("-1", *EMPTY)  # unless a user is so named
_SOURCE = "The source's parent is -1 or empty."

log = logging.getLogger("repro")


def users(sheet: Sheet) -> Users:
    """Cascades and their users, both in the order of their ids."""
    found, _ = _users(sheet)
    sheet.check()
    return found


def cascades(sheet: Sheet) -> Cascades:
    """Cascades in the order of their ids. Users are in the order of time and then of id, with parents first."""
    found, order = _users(sheet)
    delays = _delays(sheet)
    sheet.check()
    rows = _parent_rows(sheet, found, order)
    parents = np.where(rows < 0, -1, rows - found.starts[found.member])
    result = Cascades(replace(found, cascade_labels=None), parents, None, found.cascade_labels)
    if delays is not None:
        place = order.argsort()
        sheet.flag(np.isnan(delays) & (rows >= 0)[place], "delay_s is missing", "delay_s", "Give all, or none.")
        sheet.check()
        given = np.nan_to_num(delays[order])
        times = path_maxima(rows, given)
        if (early := times > given).any():
            log.warning("A user is dated before the parent, and takes its time, %s.", sheet.where(early[place], "node"))
        result = replace(result, delays=times - times[rows < 0][found.member])
        if ((np.diff(times) < 0) & (np.diff(found.member) == 0)).any():
            result = result.reordered(found.order_by(times))
    return result.parents_first()


def _users(sheet: Sheet) -> tuple[Users, Integers]:
    """The users, and the row of the sheet that each came from."""
    count = len(sheet.frame)
    member, cascade_ids = _ranked(sheet, "cascade") if "cascade" in sheet.frame else (np.zeros(count, np.int64), None)
    sizes = np.bincount(member)
    if sizes.max() > MAX_USERS:
        first = np.isin(np.arange(count), np.unique(member, return_index=True)[1][sizes > MAX_USERS])
        problem = f"A cascade of more than {MAX_USERS:,} users, which is the limit, begins"
        sheet.flag(first, problem, "node" if "node" in sheet.frame else sheet.frame.columns[0])
        sheet.check()
    features = tuple(name for name in PROFILE if name in sheet.frame)
    profiles = np.empty((count, len(features)))
    for k, name in enumerate(features):
        profiles[:, k] = sheet.flags(name) if name in FLAGS else _amounts(sheet, name)
    if "node" in sheet.frame:
        node, names = _ranked(sheet, "node")
        key = member * len(names) + node
        order = key.argsort(kind="stable")
        repeated = np.zeros(count, bool)
        repeated[order[1:]] = np.diff(key[order]) == 0
        sheet.flag(repeated, "A user is repeated within a cascade", "node", "Keep each user's first post.")
        node_ids = names[node[order]]
    else:
        order, node_ids = np.lexsort((*profiles.T, member)), None
    return Users(features, sizes, profiles[order], cascade_ids, node_ids, _labels(sheet, member)), order


def _ranked(sheet: Sheet, column: str) -> tuple[Integers, NDArray]:
    """Each row's place among the sorted ids, and those ids: integers if all are, and otherwise text."""
    codes, texts = sheet.ids(column)
    empty = (texts == "").to_numpy(bool)[codes]
    sheet.flag(empty, f"The {column} is missing", column)
    texts = texts if empty.any() else texts[:-1]
    whole = texts.str.fullmatch("0|-?([1-9][0-9]{0,17}|[1-8][0-9]{18})").all()  # what fits in 64 bits
    places, ids = pd.factorize(texts.astype("int64[pyarrow]") if whole else texts, sort=True)
    return places[codes], ids.to_numpy(np.int64 if whole else object)


def _amounts(sheet: Sheet, column: str) -> NDArray[np.floating]:
    values = sheet.numbers(column, whole=column != "account_age_days")
    sheet.flag(np.isnan(values), f"{column} is missing", column, "Fill it in, or leave the column out.")
    sheet.flag((values < 0) | np.isinf(values), f"{column} is not a number from 0 to {MAX_VALUE:g}", column)
    return values


def _delays(sheet: Sheet) -> NDArray[np.floating] | None:
    if "delay_s" not in sheet.frame:
        return None
    values = sheet.numbers("delay_s")
    sheet.flag(np.isinf(values), "delay_s is not a number of seconds", "delay_s")
    return None if np.isnan(values).all() else values


def _labels(sheet: Sheet, member: Integers) -> NDArray[np.str_] | None:
    """A cascade's label may be on all of its rows, or on some."""
    if "label" not in sheet.frame:
        return None
    codes, texts = sheet.texts("label")
    places, names = pd.factorize(texts, sort=True)  # so that "" is 0
    label = places[codes]
    chosen = pd.Series(label).where(label > 0).groupby(member).first().fillna(0).to_numpy(np.int64)
    sheet.flag((label > 0) & (label != chosen[member]), "A cascade has a second label", "label")
    return names[chosen].to_numpy(str) if chosen.any() else None


def _parent_rows(sheet: Sheet, found: Users, order: Integers) -> Integers:
    """Each parent's row in `found`, once every cascade is known to be a tree."""
    codes, texts = sheet.ids("parent")
    sheet.check()
    node, ids = pd.factorize(found.node_ids)
    parent = pd.Index(ids).astype(str).get_indexer(texts)[codes[order]]
    rows = pd.Index(found.member * len(ids) + node).get_indexer(found.member * len(ids) + parent)
    rows[parent < 0] = -1
    source = (rows < 0) & texts.str.lower().isin(_NO_PARENT).to_numpy(bool)[codes[order]]
    sources = np.bincount(found.member[source], minlength=len(found))[found.member]
    first = np.arange(len(rows)) == found.starts[found.member]
    for flags, problem, column, advice in [
        ((rows < 0) & ~source, "The parent is not a user of the cascade", "parent", ""),
        (source & (sources > 1), "A cascade has several sources", "node", ""),
        (first & (sources == 0), "A cascade has no source", "parent", _SOURCE),
        (on_cycles(rows), "Parents form a cycle", "node", ""),
    ]:
        if flags.any():
            sheet.flag(flags[order.argsort()], problem, column, advice)
    sheet.check()
    return rows
