"""The timeline of 18 Wikinews articles against their main events, as `wikinews_main_events.tsv` has them."""

import csv
from pathlib import Path

import click

from bench.common import data_option
from geolinker import Linker
from geolinker.cli.terminal import print_table
from geolinker.events.corpus import Article, Corpus
from geolinker.events.resolvers.base import resolve
from geolinker.events.resolvers.catalogue import load_resolver
from geolinker.events.storylines.selection import select_storylines
from geolinker.events.storylines.wikinews import read_pages
from geolinker.events.timeline.entries import Entry, timelines_of

ANSWERS = Path(__file__).with_name("wikinews_main_events.tsv")


@click.command()
@data_option
def main(data: Path) -> None:
    lines = [line for line in ANSWERS.read_text("utf-8").splitlines() if not line.startswith("#")]
    answers = {row["id"]: row for row in csv.DictReader(lines, delimiter="\t")}
    corpus = Corpus(tuple(select_storylines(read_pages([data / "events/wikinews/articles.jsonl.gz"]))))
    with Linker(()) as linker:
        timelines = timelines_of(resolve(corpus, load_resolver()), linker)
    rows, right = [], 0
    for entry in (entry for timeline in timelines for entry in timeline.entries):
        for article in entry.main_of:
            wrong = faults(entry, article, answers[article.id])
            right += not wrong
            rows.append([entry.heading, str(entry.day), entry.place and entry.place.name, ", ".join(wrong)])
    print_table(["Entry", "Day", "Place", "Wrong"], rows)
    click.echo(f"Right in event, day and place: {right} of {len(answers)}")


def faults(entry: Entry, article: Article, answer: dict[str, str]) -> list[str]:
    days = answer["day"].replace("reported", str(article.date)).split("|")
    checks = {
        "event": any(word in entry.heading.lower() for word in answer["words"].split("|")),
        "day": str(entry.day) in days,
        "place": (entry.place.name if entry.place else "-") in answer["places"].split("|"),
    }
    return [name for name, holds in checks.items() if not holds]


if __name__ == "__main__":
    main()
