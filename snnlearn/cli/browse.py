"""snnlearn list, and snnlearn show"""

from typing import Annotated

import typer

from snnlearn import bundled
from snnlearn.errors import InputError, choices
from snnlearn.files import read_text, read_toml


def list_bundled() -> None:
    """Name the bundled models and designs."""
    width = max(map(len, bundled.MODELS | bundled.DESIGNS))
    for heading, files in (("Models", bundled.MODELS), ("\nDesigns", bundled.DESIGNS)):
        print(heading)
        for name, path in files.items():
            print(f"  {name:{width}}  {read_toml(path)['description']}")


def show(name: Annotated[str, typer.Argument(help="A name from 'snnlearn list'.")]) -> None:
    """Print a bundled model or design, as a file to start from."""
    files = bundled.MODELS | bundled.DESIGNS
    if name.lower() not in files:
        raise InputError(f"There is no model or design '{name}'. {choices(name, files)}")
    print(read_text(files[name.lower()]), end="")
