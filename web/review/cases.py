"""Lining up several annotators' versions of a document, and putting one version together from the parts."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence

import msgspec
from msgspec.structs import replace
from scipy.cluster.hierarchy import DisjointSet

from geolinker.documents.model import Cluster, Document, Link, Mention
from geolinker.web.review.restructuring import unused_id


class Side(msgspec.Struct):
    """What one annotator made of a case."""

    mentions: list[Mention] = []
    clusters: list[Cluster] = []

    @property
    def is_decided(self) -> bool:
        return all(cluster.link for cluster in self.clusters)

    def by_members(self) -> dict[tuple[str, ...], Cluster]:
        keys = {mention.id: _mention_key(mention) for mention in self.mentions}
        return {tuple(sorted(_member_keys(cluster, keys))): cluster for cluster in self.clusters}


def cases_of(versions: Mapping[str, Document]) -> dict[str, dict[str, Side]]:
    """Each case's sides, by a key made of its spans.

    A case is the least that can be settled alone. That is one cluster where the annotators have the same
    ones, and otherwise all the clusters that share or overlap a mention.
    """
    if not any(version.mentions for version in versions.values()):
        return _cases_by_id(versions)
    linked = DisjointSet()
    keys = {
        name: {mention.id: _mention_key(mention) for mention in version.mentions or ()}
        for name, version in versions.items()
    }
    for name, version in versions.items():
        groups = [[key] for key in keys[name].values()]
        groups += [_member_keys(cluster, keys[name]) for cluster in version.clusters or ()]
        for group in groups:
            for key in group:
                linked.add(key)
                linked.merge(group[0], key)
    for first, second in _differing_overlaps(list(versions.values())):
        linked.merge(first, second)

    case_key = {linked[next(iter(subset))]: " ".join(sorted(subset)) for subset in linked.subsets()}
    cases: dict[str, dict[str, Side]] = defaultdict(lambda: {name: Side() for name in versions})
    for name, version in versions.items():
        for mention in version.mentions or ():
            cases[case_key[linked[keys[name][mention.id]]]][name].mentions.append(mention)
        for cluster in version.clusters or ():
            cases[case_key[linked[_member_keys(cluster, keys[name])[0]]]][name].clusters.append(cluster)
    return dict(cases)


def _cases_by_id(versions: Mapping[str, Document]) -> dict[str, dict[str, Side]]:
    """With no mentions, as in a table, nothing overlaps."""
    cases: dict[str, dict[str, Side]] = defaultdict(lambda: {name: Side() for name in versions})
    for name, version in versions.items():
        for cluster in version.clusters or ():
            cases[_member_keys(cluster, {})[0]][name].clusters.append(cluster)
    return dict(cases)


def same_structure(sides: Iterable[Side]) -> bool:
    def structure(side: Side) -> object:
        marks = {
            (_mention_key(each), each.type, each.specificity, each.attributive) for each in side.mentions
        }
        return frozenset(marks), frozenset(side.by_members())

    return len(set(map(structure, sides))) == 1


def same_links(sides: Sequence[Side], in_one_group: Callable[[Link, Link], bool]) -> bool:
    """For decided sides of the same structure. URLs of one group are the same answer."""
    first, *others = (
        {members: cluster.link for members, cluster in side.by_members().items() if cluster.link}
        for side in sides
    )

    def agree(one: Link, other: Link) -> bool:
        if _answer(one) == _answer(other):
            return True
        is_another_branch = one.source == other.source == "web" and one.best_url == other.best_url
        return not is_another_branch and in_one_group(one, other)

    return all(agree(link, other[members]) for other in others for members, link in first.items())


def same_answers(one: Side, other: Side) -> bool:
    """Whether two sides say exactly the same, whoever decided them and when."""

    def answers(side: Side) -> object:
        return {
            members: cluster.link and (_answer(cluster.link), cluster.link.other_urls)
            for members, cluster in side.by_members().items()
        }

    return same_structure([one, other]) and answers(one) == answers(other)


def _answer(link: Link) -> object:
    needs_point = link.source == "web" or not link.best_url  # a user's own places may share one URL
    return link.tag, link.best_url, link.joint_urls, needs_point and (link.lat, link.lon)


def assemble(document: Document, sides: Iterable[Side]) -> Document:
    """The document with these sides' mentions and clusters. An id that two sides use is replaced in one."""
    mentions: dict[str, Mention] = {}
    clusters: dict[str, Cluster] = {}
    for side in sides:
        new_id = {}
        for mention in side.mentions:
            key = new_id[mention.id] = unused_id("m", mentions) if mention.id in mentions else mention.id
            mentions[key] = replace(mention, id=key)
        for cluster in side.clusters:
            key = unused_id("c", clusters) if cluster.id in clusters else cluster.id
            clusters[key] = replace(
                cluster,
                id=key,
                mentions=[new_id[member] for member in cluster.mentions],
                attributive_pairs=[
                    (new_id[first], new_id[second])
                    for first, second in cluster.attributive_pairs
                    if first in new_id and second in new_id
                ],
            )
    in_order = sorted(mentions.values(), key=lambda mention: mention.start or 0)
    return replace(document, mentions=in_order, clusters=list(clusters.values()))


def _mention_key(mention: Mention) -> str:
    return f"mention:{mention.id!r}" if mention.start is None else f"{mention.start}-{mention.end}"


def _member_keys(cluster: Cluster, keys: Mapping[str, str]) -> list[str]:
    return [keys[member] for member in cluster.mentions] or [f"cluster:{cluster.id!r}"]


def _differing_overlaps(versions: Sequence[Document]) -> Iterable[tuple[str, str]]:
    """Pairs of overlapping spans that not everybody marked, such as "Nara" and "Nara Station"."""
    marked = [
        {
            (each.start, each.end or 0): _mention_key(each)
            for each in version.mentions or ()
            if each.start is not None
        }
        for version in versions
    ]
    disputed = {
        span: key for own in marked for span, key in own.items() if not all(span in other for other in marked)
    }
    reach, furthest = 0, ""
    for (start, end), key in sorted(disputed.items()):
        if start < reach:
            yield furthest, key
        if end > reach:
            reach, furthest = end, key
