"""Runs every snippet in the manual, page by page, in an empty folder."""

import re
import shlex
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w+)(?: title=(\S+))?\n(.*?)^```", re.DOTALL | re.MULTILINE)


@pytest.mark.slow
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_snippets_run(page, command):
    scope = {"__name__": "manual"}
    for language, file, text in BLOCK.findall(page.read_text(encoding="utf-8")):
        if file:
            Path(file).write_text(text)
        elif language == "python":
            exec(text, scope)
        elif language == "sh":
            for line in re.findall(r"^snnlearn (.*)", text.replace("\\\n", ""), re.MULTILINE):
                arguments, _, saved_as = line.partition(" > ")
                code, out, errors = command(*shlex.split(arguments, comments=True))
                assert code == 0, errors
                if saved_as:
                    Path(saved_as.split()[0]).write_text(out)


def test_links_lead_somewhere_and_every_script_is_in_the_gallery():
    for page in PAGES:
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8")):
            assert (page.parent / target).exists(), f"{page.name}: {target}"
    gallery = (ROOT / "docs" / "experiments.md").read_text(encoding="utf-8")
    assert not [s.name for s in (ROOT / "experiments").glob("*.py") if f"`{s.name}`" not in gallery]
