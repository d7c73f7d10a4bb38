"""Finds the models, designs and lessons that ship with the package."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
# A wheel carries copies inside the package. A source checkout has them beside it.
_ROOT = _PACKAGE / "data" if (_PACKAGE / "data").is_dir() else _PACKAGE.parent


def _by_name(folder: str, suffix: str = ".toml") -> dict[str, Path]:
    return {path.stem: path for path in sorted((_ROOT / folder).glob(f"*{suffix}"))}


MODELS = _by_name("models")
DESIGNS = _by_name("experiments/designs")
LESSONS = _by_name("experiments/coursework", ".md")
