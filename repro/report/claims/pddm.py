"""PDDM's claims. Unless a claim says otherwise, PDDM has our default settings."""

from repro.experiments.cascades import localisation as cascade_localisation
from repro.experiments.cascades.localisation import REAL, hits_of
from repro.experiments.cascades.studies import ABLATIONS, BASELINES, COMPARISONS, FULL_MODEL
from repro.experiments.contrasts import chance, contrast, over_seeds, paired, scores_of
from repro.localisation.experiment import NETWORKS
from repro.localisation.simulators import SIMULATORS
from repro.pddm.forward import Schedule
from repro.report.benchmarks import BENCHMARKS
from repro.report.cascades.verdicts import CLAIMED_RATIO, best_baseline
from repro.report.claims.variants import better, budget, evidence
from repro.report.claims.verdicts import Check, Claim, average, point

_DIVERSE = -0.05  # five points below real cascades
_FADED, _USERS = 0.05, 100
_SETTINGS = {"paper": "the paper's setting", "hard": "our hard setting"}


def claims() -> list[Claim]:
    left = point(float(Schedule.linear(_USERS).abar[-1].sqrt()))
    what = f"The weight of the true cascade at the last step, for {_USERS} users"
    faded = Check(what, left, "below", _FADED, "with the authors' schedule; the theorem itself is about the limit")
    return [
        Claim("Its MMD is 15.6% below the best baseline's.", "Table 2", "pddm_table2", [_lead("pddm")]),
        Claim("So it is with the paper's own settings.", "Table 2", "pddm_table2", [_lead("paper")]),
        Claim("Its samples are diverse.", "Table 3", "pddm_table3", [_diverse(name) for name in COMPARISONS]),
        *_augmentation(),
        *_ablations(),
        Claim("The forward process ends at the prior, in one step for each user.", "Theorem 1", "../pddm", [faded]),
    ]


def _lead(variant: str) -> Check:
    results = [result for study in COMPARISONS.values() if (result := evidence(study.name))]
    titles = " and ".join(BENCHMARKS[name].title for name in COMPARISONS)
    what = f"Mean MMD over the best baseline's, averaged over {titles}"
    if len(results) < len(COMPARISONS):
        return Check(what, None, "below", CLAIMED_RATIO)
    rivals = [(result, best_baseline(result)) for result in results]
    ratios = [contrast(result, variant, rival, "mmd", ratio=True) for result, rival in rivals]
    spent = "; ".join(f"against {BASELINES[rival]}, {budget(result, variant, rival)}" for result, rival in rivals)
    return Check(what, average(ratios), "below", CLAIMED_RATIO, spent)


def _diverse(benchmark: str) -> Check:
    result, estimate = evidence(COMPARISONS[benchmark].name), None
    if result:
        real = result["real"]["mean"]["unique"]
        seeds = scores_of(result, "pddm")
        estimate = over_seeds([one["mean"]["unique"] - real for one in seeds], chance(seeds, "unique", "cascade"))
    what = f"{BENCHMARKS[benchmark].title}, Unique: PDDM minus real cascades"
    return Check(what, estimate, "above", _DIVERSE, budget(result, "pddm") if result else "", " points")


def _augmentation() -> list[Claim]:
    def claim(setting: str, text: str, first: list[str], second: list[str], what: str) -> Claim:
        checks = [_finds_more(setting, locator, first, second, what) for locator in NETWORKS]
        return Claim(f"{text}, in {_SETTINGS[setting]}.", "Table 4", "pddm_table4", checks)

    rows = (
        ("Its cascades help to find the source", ["pddm"], [REAL], "with PDDM's minus without"),
        ("They help more than other generators' do", ["pddm"], ["dava", "grapharm"], "with PDDM's minus the others'"),
        ("Simulated cascades do harm", [REAL], list(SIMULATORS), "without minus with them"),
    )
    return [claim(setting, *row) for row in rows for setting in _SETTINGS]


def _finds_more(setting: str, locator: str, first: list[str], second: list[str], what: str) -> Check:
    """That the locator finds more sources with the first groups' cascades than with the second's, on average."""
    result, estimate, spent = evidence(cascade_localisation.NAME), None, ""
    if result:
        a, b = (sum(hits_of(result, setting, locator, one) / len(side) for one in side) for side in (first, second))
        estimate = paired(a, b)
        seeds, cases = hits_of(result, setting, locator, REAL).shape
        spent = f"{seeds} seed{'s' * (seeds > 1)} of {result['steps']:,} steps, {cases:,} test cascades"
    return Check(f"{locator}'s accuracy, {what}", estimate, "above", 0, spent, " points")


def _ablations() -> list[Claim]:
    def claim(text: str, *checks: Check) -> Claim:
        return Claim(text, "Table 5", "pddm_table5", checks)

    hurts = [
        claim(f"The ablation “{ABLATIONS.variants[name].title}” does harm.", better(ABLATIONS, full, name, "mmd"))
        for name, full in FULL_MODEL.items()
    ]
    others = [name for name, full in FULL_MODEL.items() if full == "pddm" and name != "plain_ddpm"]
    return [
        *hurts,
        claim("Plain DDPM does the most harm.", *(better(ABLATIONS, name, "plain_ddpm", "mmd") for name in others)),
        claim("Attention slows generation.", better(ABLATIONS, "no_attention", "pddm", "seconds")),
    ]
