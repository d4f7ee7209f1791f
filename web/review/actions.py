"""What an annotator can do to a document. The edit log stores these as JSON, tagged by `do`."""

from typing import Annotated

import msgspec

from geolinker.documents.model import Latitude, Longitude, MentionType, Offset, Specificity, Tag

MAX_OCCURRENCES = 200

Url = Annotated[str, msgspec.Meta(max_length=2_000)]
Name = Annotated[str, msgspec.Meta(max_length=500)]
RowId = Annotated[int, msgspec.Meta(ge=0, lt=2**31)]


class Answer(msgspec.Struct, forbid_unknown_fields=True):
    """Where a person says that a cluster is."""

    tag: Tag
    url: Url | None = None
    other_urls: Annotated[list[Url], msgspec.Meta(max_length=2)] = []
    point: tuple[Latitude, Longitude] | None = None  # tells apart a user's own places that share the URL


class Occurrence(msgspec.Struct):
    document: RowId
    cluster: str


class _Action(msgspec.Struct, tag_field="do", forbid_unknown_fields=True):
    pass


class Decide(_Action, tag="decide"):
    cluster: str
    answer: Answer


class Reopen(_Action, tag="reopen"):
    cluster: str


class Spread(_Action, tag="spread"):
    """Give a cluster's decision to other clusters of the project."""

    cluster: str
    to: Annotated[list[Occurrence], msgspec.Meta(min_length=1, max_length=MAX_OCCURRENCES)]


class Rename(_Action, tag="rename"):
    cluster: str
    names: Annotated[list[Name], msgspec.Meta(max_length=20)]


class Merge(_Action, tag="merge"):
    """Move `other` into `cluster`."""

    cluster: str
    other: str


class Split(_Action, tag="split"):
    """Move these mentions into a new cluster, or give these merged rows their own again."""

    cluster: str
    mentions: list[str]


class AddMention(_Action, tag="add_mention"):
    start: Offset
    end: Offset
    type: MentionType
    cluster: str | None = None


class ChangeMention(_Action, tag="change_mention"):
    mention: str
    type: MentionType | None
    specificity: Specificity | None
    attributive: bool


class DeleteMention(_Action, tag="delete_mention"):
    mention: str


class Dismiss(_Action, tag="dismiss"):
    """Say that a cluster's words are not a place: it goes, with its mentions."""

    cluster: str


class Confirm(_Action, tag="confirm"):
    """Say that a document with no cluster has been read, and names no place."""


Restructuring = Merge | Split | AddMention | ChangeMention | DeleteMention | Dismiss
DocumentAction = Decide | Reopen | Rename | Confirm | Restructuring  # those that change one document
Action = DocumentAction | Spread
