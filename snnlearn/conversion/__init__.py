"""Turns other tools' designs into design files."""

from os import PathLike
from pathlib import Path

from snnlearn.conversion.draft import Conversion
from snnlearn.conversion.palms import from_palms
from snnlearn.conversion.spreadsheet import from_spreadsheet
from snnlearn.errors import about

__all__ = ["Conversion", "convert"]


def convert(path: str | PathLike[str]) -> Conversion:
    """Read a PALMS .rw file, or a CSV or xlsx table in this notation or calmr's."""
    file = Path(path)
    draft = from_palms(file) if file.suffix.lower() == ".rw" else from_spreadsheet(file)
    with about(file.name):
        return draft.finish(file.stem)
