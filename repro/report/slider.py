"""Pictures behind a slider, with a button that plays them. The few lines of script are inline, so it works offline."""

from collections.abc import Sequence

from repro.report.markup import Html, tag
from repro.report.style import Card, cards

_MILLISECONDS = 5_000  # that it takes to play
_SHOW = "[...this.parentNode.previousSibling.children].forEach((frame, k) => { frame.hidden = k != this.value; })"
_PLAY = """
const range = this.nextSibling;
const stop = () => { this.timer = clearInterval(this.timer); this.textContent = 'Play'; };
if (this.timer) return stop();
if (range.value == range.max) { range.value = 0; range.oninput(); }
this.textContent = 'Pause';
this.timer = setInterval(() => {
  range.stepUp(); range.oninput();
  if (range.value == range.max) stop();
}, this.value);
"""


def slider(frames: Sequence[Card], label: str) -> Html:
    """It opens on the first frame."""
    shown = (tag("div", cards([frame]), **({"hidden": ""} if k else {})) for k, frame in enumerate(frames))
    pause = round(_MILLISECONDS / len(frames))
    look = "width:5em;border:1px solid gray;border-radius:4px;background:none;color:inherit"
    play = tag("button", "Play", type="button", value=pause, onclick=_PLAY, style=look)
    scale = dict(type="range", min=0, max=len(frames) - 1, value=0, autocomplete="off")
    handle = tag("input", **scale, oninput=_SHOW, style="flex:1", **{"aria-label": label})
    controls = tag("div", play, handle, style="display:flex;gap:10px;margin-top:6px")
    return tag("div", tag("div", *shown), controls, style="max-width:380px")
