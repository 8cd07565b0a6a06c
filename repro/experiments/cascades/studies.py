"""PDDM's Tables 2, 3 and 5: the comparison with its baselines, the ablations, and the full model on Weibo."""

from dataclasses import replace
from pathlib import Path

from repro import data
from repro.data.dataset import Dataset
from repro.experiments import records, scoring
from repro.experiments.studies import Result, Study, Variant
from repro.metrics import cascades
from repro.pddm import settings
from repro.storage import new_folder

MOST_USERS = 500  # the paper's schedule ends there, and so do the slots of GraphVAE and GVAE-MM
SEEDS = 3
QUICK_STEPS = 6

BASELINES = {
    "dava": "DAVA",
    "grapharm": "GraphARM",
    "dagg": "DAGG",
    "gvae-mm": "GVAE-MM",
    "dvae": "D-VAE",
    "graphvae": "GraphVAE",
    "graphrnn": "GraphRNN",
}
_RULES = {"attachment": "Fitted attachment", "star": "Star"}
_REMOVED = {
    "gaussian_start": "Gaussian start",
    "plain_ddpm": "Plain DDPM",
    "no_reverse": "No reverse chain",
    "no_attention": "No attention",
    "no_step_embedding": "No step embedding",
}

VARIANTS = {
    "pddm": Variant("PDDM", seeds=SEEDS),
    "paper": Variant("PDDM, paper's settings", settings.PRESETS["paper"], seeds=SEEDS),
} | {name: Variant(title, model=name, seeds=SEEDS) for name, title in (BASELINES | _RULES).items()}


class Scorer(scoring.Scorer):
    def real(self, count: int = 0) -> scoring.Scores:
        """Small trees recur, so even a perfect generator is only as novel as the test split, which this adds."""
        scores, test = super().real(), self.dataset.test
        scores["mean"]["novel"] = cascades.evaluate(test, test, self.dataset.train)["novel"]
        return scores | {"samples": len(test), "draw": len(test)}


def narrow(dataset: Dataset) -> Dataset:
    """Cascades of up to `MOST_USERS`. A study tunes nothing, so it spends none of its budget on a validation curve."""
    return scoring.up_to(replace(dataset, val=dataset.val.select([])), MOST_USERS)


def _ablations() -> tuple[dict[str, Variant], dict[str, str]]:
    """The variants, and the full model that each ablation is compared with."""
    # The closed form has the loop's law, at a small part of its cost.
    paper = replace(VARIANTS["paper"], title="Paper's settings, closed form", sampler=dict(reverse="closed"))
    ours, theirs = {}, {}
    for name, changes in settings.ABLATIONS.items():
        if set(changes) <= set(settings.SAMPLER_SETTINGS):
            ours[name] = Variant(_REMOVED[name], sampler=changes, seeds=SEEDS)
            title = f"{_REMOVED[name]}, paper's settings"
            theirs[f"paper_{name}"] = replace(paper, title=title, sampler=paper.sampler | changes)
        else:
            ours[name] = Variant(_REMOVED[name], changes, seeds=SEEDS)
    variants = {"pddm": VARIANTS["pddm"], **ours, "paper_closed": paper, **theirs}
    return variants, dict.fromkeys(ours, "pddm") | dict.fromkeys(theirs, "paper_closed")


COMPARISONS = {
    name: Study(f"pddm-{name}", name, VARIANTS, minutes, QUICK_STEPS, narrow=narrow, scorer=Scorer)
    for name, minutes in (("weibo", 0.75), ("pheme", 0.25))
}
_ABLATED, FULL_MODEL = _ablations()
ABLATIONS = replace(COMPARISONS["weibo"], name="pddm-ablations", variants=_ABLATED)  # so the two share their runs
STUDIES = (*COMPARISONS.values(), ABLATIONS)


def record_weibo(out: Path, preset: str, minutes: float | None, seed: int) -> Result:
    """Record the model of all Weibo. Its `info` gains "narrow", the scores on the studies' test cascades."""
    with new_folder(out) as scratch:
        scratch.rmdir()
        run, dataset = records.record("weibo", scratch, preset, minutes, seed), data.load("weibo")
        scorer = scoring.Scorer(narrow(scoring.smoke(dataset) if preset == "quick" else dataset))
        run.info["narrow"] = scorer.score(records.samples_of(run).up_to(MOST_USERS))
        run.save()
    return run.info["scores"]
