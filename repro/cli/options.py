"""The options that several commands share."""

import ast
from typing import Annotated, Any

from typer import Option

from repro.errors import ReproError

Preset = Annotated[str | None, Option(help="quick, cpu, gpu or paper. By default, that of the device.")]
Minutes = Annotated[float | None, Option(help="The run's total training time. By default, the preset's.")]
Device = Annotated[str | None, Option(help="cpu or cuda. By default the GPU, if there is one, but not for cascades.")]
Seed = Annotated[int, Option(help="Seeds the weights, the batches and the noise.")]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace the file if it exists.")]
Changes = Annotated[
    list[str] | None, Option("--set", metavar="NAME=VALUE", help="Change a setting, as in eta=0.2. It can be repeated.")
]


def settings_of(changes: list[str] | None) -> dict[str, Any]:
    """What --set gives. A value is a number, numbers with commas between them, true or false, or else a name."""
    settings = {}
    for change in changes or ():
        name, _, text = map(str.strip, change.partition("="))
        if not name or not text:
            raise ReproError(f"--set takes NAME=VALUE, as in --set eta=0.2, not {change!r}.")
        try:
            settings[name] = ast.literal_eval(text.title() if text.lower() in ("true", "false") else text)
        except (ValueError, SyntaxError, TypeError):
            settings[name] = text
    return settings
