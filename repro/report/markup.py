"""Escaped HTML that a notebook displays.

Styles are inline, since Jupyter drops style sheets from a notebook that it did not run itself, such as papermill's.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from html import escape, unescape

_VOID = ("br", "img", "input")


@dataclass(frozen=True, repr=False)
class Html:
    markup: str

    def _repr_html_(self) -> str:
        return self.markup

    def __repr__(self) -> str:
        """The text alone, for a terminal."""
        lines = re.sub(r"</(tr|p|figcaption)>", "\n", self.markup).replace("</td>", " |").replace("</th>", " |")
        return re.sub(" +", " ", unescape(re.sub("<[^>]*>", " ", lines))).strip()


def tag(name: str, *children: Html | str, **attributes: object) -> Html:
    """An element. Children that are plain text are escaped; write `class_` for `class`."""
    given = "".join(f' {key.rstrip("_")}="{escape(str(value))}"' for key, value in attributes.items())
    inside = "".join(child.markup if isinstance(child, Html) else escape(child) for child in children)
    return Html(f"<{name}{given}>" if name in _VOID else f"<{name}{given}>{inside}</{name}>")


def small(*children: Html | str) -> Html:
    """A quiet second line."""
    return tag("div", *children, style="font-size:0.85em;font-weight:normal;opacity:0.8")


def note(*children: Html | str) -> Html:
    return tag("p", *children, style="font-size:0.85em;margin:0.3em 0")


def block(*children: Html, title: str = "") -> Html:
    """One output of a page."""
    heading = [tag("p", title, style="font-size:1.1em;font-weight:bold;margin:0 0 0.3em")] if title else []
    return tag("div", *heading, *children, class_="repro", style="margin:0.5em 0 1.5em")


def text_table(head: Sequence[str], rows: Iterable[Sequence[str]]) -> Html:
    """Words, or figures that are none of our scores. A row's first cell names it, and a wide table scrolls."""
    cell = "padding:3px 6px;text-align:left;vertical-align:top;border:none"
    lines = (
        tag(
            "tr",
            tag("th", name, scope="row", style=cell),
            *(tag("td", text, style=cell) for text in rest),
            style="border-top:1px solid rgba(128,128,128,0.35)",
        )
        for name, *rest in rows
    )
    top = tag("thead", tag("tr", *(tag("th", text, scope="col", style=cell) for text in head)))
    table = tag("table", top, tag("tbody", *lines), style="border-collapse:collapse;width:100%;font-size:13px;margin:0")
    return tag("div", table, tabindex=0, style="overflow-x:auto;margin:0.5em 0")
