"""The command line. Commands import what they need as they run, so that --help is quick."""

import sys
import warnings

import typer

from snnlearn.cli import browse, run, scorecard, simulate
from snnlearn.errors import InputError, RangeWarning

app = typer.Typer(
    help="Run a conditioning design through Rescorla-Wagner, TD and a spiking dopamine circuit.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
app.command("run")(run.run)
app.command("simulate")(simulate.simulate)
app.command("scorecard")(scorecard.scorecard)
app.command("list")(browse.list_bundled)
app.command("show")(browse.show)


def main() -> None:
    warnings.simplefilter("ignore", RangeWarning)  # commands print these under their tables
    try:
        app(prog_name="snnlearn")
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
