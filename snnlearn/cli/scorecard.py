"""snnlearn scorecard"""

from typing import Annotated

import typer

from snnlearn.cli import options
from snnlearn.errors import InputError


def scorecard(
    seed: options.Seed = None,
    out: options.Out = None,
    overwrite: options.Overwrite = False,
    subjects: options.Subjects = 4,
    only: Annotated[
        list[str] | None, typer.Option(metavar="WORD", help="Just the rows that have this word.")
    ] = None,
) -> None:
    """Simulate every phenomenon in every model that applies, and check it.

    Writes scorecard.csv and scorecard.png. Exits with 1 if a row does not come out as expected.
    """
    from snnlearn import output, planning
    from snnlearn.scorecard import PHENOMENA, figure, score

    for word in only or ():
        if not any(word.lower() in each.name.lower() for each in PHENOMENA):
            topics = ", ".join(dict.fromkeys(each.name.split(":")[0] for each in PHENOMENA))
            raise InputError(f"No row has the word '{word}'. The topics are: {topics}.")
    chosen = [p for p in PHENOMENA if any(word.lower() in p.name.lower() for word in only or [""])]
    seed = planning.draw_seed() if seed is None else seed
    planning.Request(subjects=subjects, seed=seed)
    with output.staged(out, "scorecard", ["scorecard.csv", "scorecard.png"], overwrite) as draft:
        print(f"Scorecard: {subjects} subject(s) a group, seed {seed}\n", flush=True)
        table = score(chosen, subjects=subjects, seed=seed)
        output.write_table(table.drop(columns=["lowest", "highest"]), draft / "scorecard.csv")
        figure(table).savefig(draft / "scorecard.png")

    verdicts = {
        (True, True): "holds",
        (False, False): "fails, as is known",
        (False, True): "FAILS",
        (True, False): "HOLDS, UNEXPECTEDLY",
    }
    width = table["phenomenon"].str.len().max()
    for name, rows in table.groupby("phenomenon", sort=False):
        cells = (
            f"{row.model} {row.measured:z.2f} {verdicts[row.holds, row.expected]}"
            for row in rows.itertuples()
        )
        print(f"{name:{width}}  {rows['criterion'].iloc[0]:27}  {'; '.join(cells)}")
    surprises = int((table["holds"] != table["expected"]).sum())
    print(f"\n{len(table) - surprises} of {len(table)} rows are as expected. Wrote {draft.parent}")
    raise typer.Exit(1 if surprises else 0)
