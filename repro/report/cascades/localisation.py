"""What the page of PDDM's Table 4 shows."""

from collections.abc import Iterator

import numpy as np

from repro.experiments.cascades import localisation as cascade_localisation
from repro.experiments.cascades.localisation import GROUPS, REAL, hits_of
from repro.experiments.contrasts import Estimate, paired, wilson
from repro.experiments.studies import Result
from repro.localisation.experiment import LOCATORS, NETWORKS
from repro.localisation.observations import SETTINGS
from repro.report import rows, studies, tables
from repro.report.cascades.verdicts import listed, side
from repro.report.markup import Html, block, note
from repro.report.parameters import Parameters
from repro.report.results import quiet
from repro.report.rows import Cell, Row
from repro.report.style import Kind

_TITLES = {"paper": "The paper's setting", "hard": "The hard setting"}
_RULE = LOCATORS[0]


def build(given: Parameters) -> Result:
    """Run the experiment, or fetch it from the store, and print what was run."""
    with quiet():
        result = cascade_localisation.build(given.preset, given.minutes, given.seed)
    stand_in = f" (a stand-in for {result['benchmark']})" * studies.on_stand_in(result)
    print(f"{result['data']}{stand_in}: preset {result['preset']}, seed {result['seed']}")
    return result


def table(setting: str, recorded: Result | None, build: Result) -> Html:
    results = [(result, kind) for result, kind in ((recorded, Kind.RECORDED), (build, Kind.BUILD)) if result]
    columns = {_RULE: Cell(_RULE.capitalize(), "% ↑")}
    for locator in NETWORKS:
        columns |= {locator: Cell(locator, "% ↑"), f"{locator} gain": Cell("Gain", "points")}
    found = [_row(result, kind, setting, group) for result, kind in results for group in (REAL, *GROUPS)]
    notes = (*(_counts(result, kind, setting) for result, kind in results), *studies.caveats(recorded, build))
    whole = tables.table(found, columns, Cell("Training cascades", "generator's training"))
    return block(whole, *map(note, notes), title=_TITLES[setting])


def gain(result: Result, setting: str, locator: str, group: str) -> Estimate:
    """The change in accuracy that a group's extra cascades bring."""
    return paired(hits_of(result, setting, locator, group), hits_of(result, setting, locator, REAL))


def sentences(result: Result) -> Iterator[str]:
    for setting in SETTINGS:
        rule = hits_of(result, setting, _RULE, REAL).mean()
        for locator in NETWORKS:
            gains = {title: gain(result, setting, locator, group) for group, title in GROUPS.items()}
            effects = {title: side(one, 0, "hurts", "helps", "") for title, one in gains.items()}
            helps, hurts = (listed(title for title in gains if effects[title] == word) for word in ("helps", "hurts"))
            points, interval = rows.contrast_cell(gains["PDDM"], percent=True)
            beaten = sum(one.value < gains["PDDM"].value - 1e-9 for one in gains.values())
            yield (
                f"{_TITLES[setting]}, {locator}: {hits_of(result, setting, locator, REAL).mean():.1%} on real data "
                f"alone, against {rule:.1%} for {_RULE}. PDDM's cascades change that by {points} points ({interval}), "
                f"ahead of {beaten} of the other {len(gains) - 1} groups. "
                f"Clearly helping: {helps}. Clearly hurting: {hurts}."
            )


def _row(result: Result, kind: Kind, setting: str, group: str) -> Row:
    cells = {}
    for locator in LOCATORS if group == REAL else NETWORKS:
        cells[locator] = _accuracy(hits_of(result, setting, locator, group))
        if group != REAL:
            cells[f"{locator} gain"] = rows.contrast_cell(gain(result, setting, locator, group), percent=True)
    alone = f"Stand-in {result['data']} only" if studies.on_stand_in(result) else "Real only"
    cost = studies.budget([result["generators"][group]]) if group in result["generators"] else Cell("")
    return Row(kind, alone if group == REAL else f"+ {result['extra']:,} from {GROUPS[group]}", cells, cost)


def _accuracy(hits: np.ndarray) -> Cell:
    """The interval is widened to hold Wilson's, since the hits' own variance vanishes near 100%."""
    accuracy, *ends, _ = paired(hits, 0)
    both = 100 * np.clip([*ends, *wilson(accuracy, hits.shape[1])], 0, 1)
    return Cell(f"{100 * accuracy:.1f}", f"{both.min():.1f}–{both.max():.1f}")


def _counts(result: Result, kind: Kind, setting: str) -> str:
    seeds, cases = hits_of(result, setting, _RULE, REAL).shape
    return (
        f"{kind.label}: {result['train']:,} training and {cases:,} test cascades, {seeds} seed{'s' * (seeds > 1)}, "
        f"{result['steps']:,} steps for each locator. "
        f"The locators of both settings took {rows.duration(result['minutes'])} on {result['hardware']}."
    )
