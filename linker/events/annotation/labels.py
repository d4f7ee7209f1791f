"""From votes to full, partial, vague or no link, by majority."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import Literal, NamedTuple, get_args

import msgspec

from geolinker.errors import InputError
from geolinker.events.annotation.agreement import Agreement, Tally, agreement_of
from geolinker.events.annotation.votes import Answers, Decision, Ruling, Task
from geolinker.events.corpus import Corpus, EventLink, Links, Pair, PartialKind, Storyline, pair_of

Rule = Literal["paper", "authors"]
Label = Literal["full", "partial", "vague", "none"]
ANNOTATORS_PER_TASK = 3

# For each question, the answers that make a link partial. The authors' program adds "entirely different".
_PARTIAL_ANSWERS: dict[Rule, tuple[set[int], ...]] = {
    "paper": ({1}, {1}, {1}, {0, 1}),
    "authors": ({1, 2}, {1, 2}, {1, 2}, {0, 1}),
}
_LABEL_NAMES = {
    "full": "Full links",
    "partial": "Partial links",
    "vague": "Vague pairs",
    "none": "Pairs with no link",
}


class Verdict(NamedTuple):
    """On a pair that somebody linked or ruled on. `label` is `voted` unless an adjudicator gave one."""

    tally: Tally
    voted: Label
    label: Label
    partial_type: PartialKind | None
    ruling: Ruling | None


class Report(msgspec.Struct, frozen=True):
    """A task is a pair of documents, and is finished once enough annotators have done it."""

    annotators: int
    tasks: int
    finished_tasks: int
    storylines: int
    finished_storylines: int
    labels: dict[Label, int]
    partial_types: dict[PartialKind, int]
    agreement: Agreement

    def rows(self) -> list[tuple[str, str]]:
        """For a table."""
        figures = {
            "Krippendorff's α, link or no link": self.agreement.alpha,
            "F1 between annotators' links": self.agreement.link_f1,
            **{f"Krippendorff's α, {name}": alpha for name, alpha in self.agreement.questions.items()},
        }
        return [
            ("Annotators", f"{self.annotators:,}"),
            ("Finished pairs of documents", f"{self.finished_tasks:,} of {self.tasks:,}"),
            ("Finished storylines", f"{self.finished_storylines:,} of {self.storylines:,}"),
            *((_LABEL_NAMES[label], f"{count:,}") for label, count in self.labels.items()),
            *((f"Partial links: {kind}", f"{count:,}") for kind, count in self.partial_types.items()),
            *((name, "undefined" if value is None else f"{value:.2f}") for name, value in figures.items()),
        ]


class Labelling(NamedTuple):
    storylines: tuple[Storyline, ...]
    finished: Corpus
    verdicts: dict[Pair, Verdict]
    report: Report

    def corpus(self) -> Corpus:
        """The finished storylines only: in the others, a pair that nobody saw would pass for no link."""
        if not any(storyline.pair_count() for storyline in self.finished.storylines):
            raise InputError("no storyline has all its pairs of documents done by enough annotators")
        return self.finished


def label_of(answers: Sequence[Answers], annotators: int, rule: Rule = "paper") -> Label:
    """Two votes make a link, or the one vote of a sole annotator. "Can't tell" counts towards full."""
    if not answers:
        return "none"
    if len(answers) < min(2, annotators):
        return "vague"
    for given, signs in zip(zip(*answers, strict=True), _PARTIAL_ANSWERS[rule], strict=True):
        if 2 * sum(answer in signs for answer in given) > len(answers):
            return "partial"
    return "full"


def label_corpus(
    corpus: Corpus,
    decisions: Iterable[Decision],
    *,
    rule: Rule = "paper",
    annotators: int = ANNOTATORS_PER_TASK,
) -> Labelling:
    """Label the pairs that at least `annotators` saw. A repeated decision replaces the earlier one."""
    done: dict[frozenset[str], dict[str, Task]] = defaultdict(dict)
    rulings: dict[Pair, Ruling] = {}
    for decision in decisions:
        if isinstance(decision, Task):
            done[frozenset(decision.documents)][decision.annotator] = decision
        else:
            rulings[pair_of(*decision.mention_spans)] = decision
    ruled: dict[frozenset[str], list[Pair]] = defaultdict(list)
    for pair, ruling in rulings.items():
        if ruling.label:
            ruled[frozenset(mention.article for mention in pair)].append(pair)
    tallies: dict[Pair, Tally] = {}
    unlinked: Counter[int] = Counter()
    finished: list[Storyline] = []
    tasks: Counter[bool] = Counter()
    for storyline in corpus.storylines:
        unfinished_before = tasks[False]
        for left, right in storyline.article_pairs():
            articles = frozenset((left.id, right.id))
            work = done.get(articles, {}).values()
            tasks[len(work) >= annotators] += 1
            if len(work) >= annotators:
                tallies |= (linked := _tallies(work, ruled.get(articles, ())))
                unlinked[len(work)] += len(left.mentions or ()) * len(right.mentions or ()) - len(linked)
        if tasks[False] == unfinished_before:
            finished.append(storyline)
    verdicts = {pair: _verdict(tally, rule, rulings.get(pair)) for pair, tally in sorted(tallies.items())}
    labels = Counter(verdict.label for verdict in verdicts.values())
    labels["none"] += unlinked.total()
    report = Report(
        annotators=len({name for work in done.values() for name in work}),
        tasks=tasks.total(),
        finished_tasks=tasks[True],
        storylines=len(corpus.storylines),
        finished_storylines=len(finished),
        labels={label: labels[label] for label in get_args(Label)},
        partial_types=dict(Counter(filter(None, (verdict.partial_type for verdict in verdicts.values())))),
        agreement=agreement_of(tallies.values(), unlinked),
    )
    vague = frozenset(pair for pair, verdict in verdicts.items() if verdict.label == "vague")
    labelled = Corpus(corpus.storylines, _links(verdicts), vague=vague)
    return Labelling(corpus.storylines, labelled.part(finished), verdicts, report)


def _tallies(work: Collection[Task], ruled: Iterable[Pair]) -> dict[Pair, Tally]:
    """A pair that was ruled on has a tally even if every vote for it has since been taken back."""
    tallies = {pair: Tally([], len(work)) for pair in ruled}
    for task in work:
        for pair, answers in task.votes().items():
            tallies.setdefault(pair, Tally([], len(work))).answers.append(answers)
    return tallies


def _verdict(tally: Tally, rule: Rule, ruling: Ruling | None) -> Verdict:
    voted = label_of(*tally, rule)
    label = ruling.label if ruling and ruling.label else voted
    return Verdict(
        tally, voted, label, ruling.partial_type if ruling and label == "partial" else None, ruling
    )


def _links(verdicts: dict[Pair, Verdict]) -> Links:
    return {
        pair: EventLink("full" if verdict.label == "full" else "partial", verdict.partial_type)
        for pair, verdict in verdicts.items()
        if verdict.label in ("full", "partial")
    }
