"""A benchmark's ratios and rates as lines of text, which the command line and the book both show."""

from repro.experiments.studies import Result

HEAD = ("Work", "Data", "Ours", "Baseline", "Speed-up")
_WORK = {"train": "Training", "sample": "Sampling", "evaluate": "Four MMDs"}


def lines(result: Result) -> list[tuple[str, ...]]:
    return [
        (
            _WORK[key.split("_")[0]],
            one["data"],
            *(_rate(one[side], one["unit"]) for side in ("ours", "baseline")),
            "none" if (ratio := result["speedup"][key]) is None else f"{figure(ratio)}x",
        )
        for key, one in result["comparisons"].items()
    ]


def text(result: Result) -> str:
    """The table for a terminal, under the hardware and over the notes."""
    rows = [HEAD, *lines(result)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    table = ("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
    return "\n".join([f"On {result['hardware']}:", "", *table, "", *result["notes"]])


def figure(value: float) -> str:
    """Three significant digits, with no exponent."""
    return f"{float(f'{value:.3g}'):,.10g}"


def _rate(side: Result | None, unit: str) -> str:
    if side is None:
        return "not installed"
    scaled = ", scaled" * ("scaled_from_steps" in side)
    return f"{figure(side['rate'])} {unit} ({side['name']}{scaled})"
