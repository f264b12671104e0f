"""`iq ask` and `iq compare`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from iq_local import export_table
from iq_local.catalog.export import Format
from iq_local.interfaces.cli import render
from iq_local.interfaces.cli.options import Json, Private, assistant, is_private
from iq_local.interfaces.cli.terminal import show, show_json

Export = Annotated[Format | None, Option("--format", help="Print only the table, in this format.")]


def ask(
    request: Annotated[list[str], Argument(help="What you are looking for.")],
    evidence: Annotated[bool, Option("--evidence", help="Quote every cell.")] = False,
    more: Annotated[int, Option(min=0, max=20, help="Skip this many pages of rows.")] = 0,
    private: Private = False,
    form: Export = None,
    as_json: Json = False,
) -> None:
    """Search once: what to check, a table and a question."""
    with assistant() as iq:
        turn = iq.ask(" ".join(request), private=is_private(private))
        for _ in range(more):
            turn = iq.more(turn.id)
    if as_json:
        show_json(turn)
    elif form:
        print(export_table(turn.table, form), end="")
    else:
        render.turn(turn, evidence=evidence)
        hints = {
            f"--more {more + 1} shows more rows": turn.table.more,
            "--evidence quotes every cell": turn.table.rows and not evidence,
            "to answer, search in the chat: `iq`": turn.question,
        }
        if hint := "; ".join(text for text, applies in hints.items() if applies):
            show()
            show(f"({hint})", "dim")


def compare(
    items: Annotated[list[str], Argument(help="Item ids, saved pages or catalogue files.")],
    on: Annotated[list[str] | None, Option(help="Interests, with commas between them.")] = None,
    private: Private = False,
    form: Export = None,
    as_json: Json = False,
) -> None:
    """Compare the items that you name."""
    sources = [Path(each) if Path(each).is_file() else each for each in items]
    with assistant() as iq:
        names = ",".join(on).split(",") if on else None
        table = iq.compare(sources, names, private=is_private(private))
    if as_json:
        show_json(table)
    elif form:
        print(export_table(table, form), end="")
    else:
        render.table(table, evidence=True)
