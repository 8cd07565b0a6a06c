"""Plots of what a run stores: its training curves, and the properties of its molecules."""

from matplotlib.ticker import MaxNLocator

from repro.report.style import INK, Kind, canvas, plot_style, png
from repro.runs import Run

_STAGES = {"encoder": "Encoder", "representation": "Representation", "denoiser": "Denoiser"}
_PROPERTIES = {"weight": "Weight (Da)", "logP": "logP", "QED": "QED", "rings": "Rings"}


@plot_style()
def curves(run: Run, colour: str) -> bytes:
    """The loss of each stage against training time, as a PNG."""
    figure = canvas(height=3.2)
    panels = figure.subplot_mosaic("ab;cc", height_ratios=[1, 1.8]).values()
    unit, scale = ("minutes", 1) if run.info["minutes"] >= 1 else ("seconds", 60)
    for axes, (stage, title) in zip(panels, _STAGES.items(), strict=True):
        points = [point for point in run.info["curves"] if point["stage"] == stage]
        for key, label, line in (("loss", "training", colour), ("validation", "held out", INK)):
            if known := [(point["minutes"] * scale, point[key]) for point in points if key in point]:
                axes.plot(*zip(*known, strict=True), ".-", markersize=3, color=line, label=label)
        axes.set_title(title)
        axes.locator_params(nbins=4)
        if not points:
            axes.set_axis_off()
            axes.text(0.5, 0.5, "none to train", ha="center", va="center", transform=axes.transAxes)
        elif stage == "denoiser":
            axes.legend()
    figure.supxlabel(f"Training time ({unit})", fontsize="medium")
    figure.supylabel("Loss", fontsize="medium")
    return png(figure)


@plot_style()
def properties(run: Run, colour: str) -> bytes:
    """Histograms of real and of valid generated molecules, as a PNG."""
    figure = canvas(height=3.2)
    for axes, (name, label) in zip(figure.subplots(2, 2).flat, _PROPERTIES.items(), strict=True):
        found = run.info["properties"][name]
        real, generated = ([100 * share for share in found[side]] for side in ("real", "generated"))
        axes.stairs(real, found["edges"], fill=True, color=Kind.REAL.colour, alpha=0.3, label="test split")
        axes.stairs(generated, found["edges"], color=colour, linewidth=1.3, label="generated")
        axes.set_xlabel(label)
        axes.xaxis.set_major_locator(MaxNLocator(4, integer=name == "rings"))
    figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=2)
    figure.supylabel("Molecules (%)", fontsize="medium")
    return png(figure)
