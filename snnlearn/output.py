"""The folder that a command leaves behind: complete, or not there at all."""

import re
import shutil
import signal
import tempfile
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

from snnlearn.design.notation import NUMBER
from snnlearn.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

RESULTS = Path("results")

# A spreadsheet would run these as formulas. A trial type with no cue, like +0.5, can do no harm.
FORMULA = rf"^(?=\s*[-+=@])(?![-+](?:-?{NUMBER})?(?:@{NUMBER})?$)"


def file_name(text: str) -> str:
    """Users' text as one harmless part of a path."""
    return re.sub(r"[^\w+=,.-]", "_", text).strip(".-")[:80] or "unnamed"


def write_table(table: "pd.DataFrame", path: Path, separator: str = ",") -> None:
    def as_text(column: "pd.Series") -> "pd.Series":
        safe = {
            text: re.sub(FORMULA, "'", text) for text in column.unique() if isinstance(text, str)
        }
        return column.replace({text: new for text, new in safe.items() if new != text})

    texts = table.select_dtypes(exclude=["number", "bool"])
    table = table.assign(**{name: as_text(column) for name, column in texts.items()})
    table.columns = [re.sub(FORMULA, "'", name) for name in table.columns]
    table.to_csv(path, sep=separator, index=False, lineterminator="\n")


@contextmanager
def staged(
    out: Path | None, title: str, names: Sequence[str], overwrite: bool, inputs: Sequence[Path] = ()
) -> Iterator[Path]:
    """Yield a draft folder for these files. They move to its parent if the block ends well.

    That is `out` or, without one, a new folder such as results/TITLE or results/TITLE-2.
    """
    folder = out or RESULTS
    created: list[Path] = []

    def refuse_to_overwrite() -> None:
        for path in (folder / name for name in names):
            if path.exists() and any(file.exists() and path.samefile(file) for file in inputs):
                raise InputError(
                    f"{path} is an input, and would be replaced. Choose another --out."
                )
            if path.is_dir() or (path.exists() and not overwrite):
                raise InputError(f"{path} exists. Choose another --out, or add --overwrite.")

    try:
        created += [path for path in (folder, *folder.parents) if not path.exists()]
        folder.mkdir(parents=True, exist_ok=True)
        if out is None:
            created.insert(0, folder := _claim_folder(file_name(title)))
        refuse_to_overwrite()
        draft = Path(tempfile.mkdtemp(prefix=".partial-", dir=folder))
        try:
            yield draft
            refuse_to_overwrite()  # another run may have finished meanwhile
            with _uninterrupted():
                for path in sorted(draft.iterdir()):
                    path.replace(folder / path.name)
        finally:
            shutil.rmtree(draft, ignore_errors=True)
    except OSError as error:
        cause = "a file has that name" if isinstance(error, FileExistsError) else error.strerror
        raise InputError(f"Cannot write to the folder {folder}: {cause}.") from None
    finally:
        for path in created:
            with suppress(OSError):
                path.rmdir()  # only if it is still empty


def _claim_folder(name: str) -> Path:
    """Making the folder is the claim, so that two runs at once get different ones."""
    for number in count(1):
        with suppress(FileExistsError):
            (folder := RESULTS / (name + f"-{number}" * (number > 1))).mkdir()
            break
    return folder


@contextmanager
def _uninterrupted() -> Iterator[None]:
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    previous = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, previous)
