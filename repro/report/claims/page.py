"""Claims as HTML: a row for each, which wraps on a phone."""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np

from repro.report.claims import graphrcg
from repro.report.claims.verdicts import Check, Claim, Verdict
from repro.report.markup import Html, block, note, small, tag
from repro.report.style import INVALID, Kind

_LOOKS = {
    Verdict.HOLDS: ("✓", Kind.REAL.colour),
    Verdict.FAILS: ("✗", INVALID),
    Verdict.UNTOLD: ("?", Kind.PUBLISHED.colour),
}


def listing(claims: Sequence[Claim], here: str = "claims") -> Html:
    """Each claim links to its page, unless that is `here`."""
    return block(*(_row(claim, here) for claim in claims))


def of_page(name: str) -> Html:
    """The claims of GraphRCG that one page tests."""
    return listing([claim for claim in graphrcg.claims() if claim.page == name], name)


def tally(claims: Sequence[Claim]) -> Html:
    counts = Counter(claim.verdict for claim in claims)
    return block(note(" ".join(f"{verdict.value}: {counts[verdict]}." for verdict in Verdict)))


def finding(check: Check) -> str:
    """The estimate, its interval and its bar, in words."""

    def shown(x: float) -> str:
        digits = np.format_float_positional(100 * x if check.unit else x, 4 if x == check.bar else 3, False, False, "-")
        return digits.replace("-", "−")

    needs = f"Needs to be {check.side} {shown(check.bar)}{check.unit}."
    if check.estimate is None:
        return f"no recorded run. {needs}"
    value, low, high, over = check.estimate
    if not math.isfinite(value):
        return f"undefined. {needs}"
    interval = f"{shown(low)} to {shown(high)}, over {over}" if over else "no interval"
    excuse = " A shortfall of our model refutes nothing." * (not check.refutes and check.verdict is Verdict.UNTOLD)
    return f"{shown(value)}{check.unit} ({interval}). {needs}{excuse}"


def _row(claim: Claim, here: str) -> Html:
    mark, colour = _LOOKS[claim.verdict]
    link: list[Html | str] = [" · ", tag("a", "our page", href=f"{claim.page}.html")] if claim.page != here else []
    head = tag(
        "div",
        tag("b", f"{mark} {claim.verdict.value}"),
        tag("div", claim.text, style="margin:2px 0"),
        small(f"The paper's {claim.source}", *link),
        style="flex:2 1 200px",
    )
    checks = tag("div", *map(_check, claim.checks), style="flex:3 1 280px")
    frame = f"border-left:4px solid {colour};background-color:{colour}1a;padding:6px 10px;margin-bottom:6px"
    return tag("div", head, checks, style=f"display:flex;flex-wrap:wrap;gap:6px 16px;font-size:13px;{frame}")


def _check(check: Check) -> Html:
    text = tag("div", f"{check.what}: {finding(check)}", small(check.budget))
    return tag(
        "div", tag("b", _LOOKS[check.verdict][0], style="flex:0 0 1.2em"), text, style="display:flex;margin:2px 0"
    )
