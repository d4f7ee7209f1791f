"""What every benchmark shares."""

from pathlib import Path
from random import Random

import click

data_option = click.option(
    "--data",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    default="../shared/data",
    show_default=True,
    help="The folder of extracts and gold.",
)


def misspelt(name: str, typos: int, chance: Random) -> str:
    """Each typo drops, replaces or adds a letter. The last letter left is never dropped."""
    for _ in range(typos):
        at, letter = chance.randrange(len(name)), chance.choice(name)
        name = name[:at] + chance.choice(["", letter, letter + name[at]]) + name[at + 1 :] or name
    return name
