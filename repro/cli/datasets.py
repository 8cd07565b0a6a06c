"""The commands under `repro data`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

app = Typer(help="List, download and import the benchmarks.", no_args_is_help=True)


@app.command("list")
def list_data() -> None:
    """Show the benchmarks, and which are on this machine."""
    from repro import data

    for name in data.NAMES:
        print(f"{name:<10}{data.kind(name) + 's':<11}{data.status(name)}")


@app.command()
def fetch(name: Annotated[str, Argument(help="A benchmark's name.")]) -> None:
    """Download a benchmark into the cache, and check it."""
    from repro import data

    dataset = data.load(name)
    print(f"{dataset.name}: {len(dataset.train):,} train, {len(dataset.val):,} val, {len(dataset.test):,} test")


@app.command("import")
def import_data(
    name: Annotated[str, Argument(help="weibo, pheme, twitter15 or twitter16.")],
    path: Annotated[Path, Argument(help="The original release, as an archive or a folder.")],
    complete: Annotated[bool, Option("--complete", help="Also keep Weibo's events that the tables leave out.")] = False,
) -> None:
    """Read a cascade benchmark into the cache, without its names, ids and texts."""
    from repro.data.cascades.importing import import_release

    print(f"Wrote {import_release(name, path, complete=complete)}.")
