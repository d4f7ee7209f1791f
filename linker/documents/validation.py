"""What makes a document acceptable: its shape, its offsets, its ids and its size."""

import re
from collections import Counter
from collections.abc import Sequence

import msgspec

from geolinker.documents.codec import LONE_SURROGATE, TOO_DEEP, from_json_value
from geolinker.documents.model import Cluster, Document, Mention
from geolinker.errors import InputError
from geolinker.notices import quoted

MAX_TEXT_CHARACTERS = 50_000_000
MAX_NAME_CHARACTERS = 1_000
_HALF_A_PAIR = re.compile(rb"\\ud[89ab]..(?!\\ud[c-f])", re.IGNORECASE)


def parse_json(content: bytes | str) -> object:
    """Decode JSON, or raise InputError."""
    content = content.encode(errors="surrogatepass") if isinstance(content, str) else content
    try:
        return msgspec.json.decode(content)
    except RecursionError:
        raise InputError(TOO_DEEP) from None
    except UnicodeError:
        raise InputError("not UTF-8, which JSON has to be") from None
    except msgspec.DecodeError as error:
        if _HALF_A_PAIR.search(content):
            raise InputError(LONE_SURROGATE) from None
        cause = str(error).removeprefix("JSON is malformed: ")
        if at := re.search(r"\(byte (\d+)\)", cause):
            culprit = content[max(0, int(at[1]) - 15) : int(at[1]) + 15]
            cause += f", near {quoted(culprit.decode(errors='replace').strip())}"
        raise InputError(f"not valid JSON: {cause}") from None


def parse_document(value: object) -> Document:
    """A checked document from decoded JSON. Raises InputError, naming the field at fault."""
    if not isinstance(value, dict):
        raise InputError('a document is a JSON object, such as {"id": "1", "text": "..."}')
    return check_document(from_json_value(value, Document))


def check_document(document: Document) -> Document:
    """The same document, if its offsets and ids hold together and it is within the limits."""
    try:
        msgspec.json.encode(document)
        _check_text(document)
        mention_ids = _distinct_ids(document.mentions or (), "mentions")
        for mention in document.mentions or ():
            _check_mention(mention, document.text)
        _distinct_ids(document.clusters or (), "clusters")
        for cluster in document.clusters or ():
            _check_cluster(cluster, mention_ids)
    except UnicodeEncodeError:
        raise InputError(f"document {quoted(document.id)} {LONE_SURROGATE}") from None
    except InputError as error:
        raise InputError(f"document {quoted(document.id)}: {error.cause}") from None
    return document


def check_name(name: str) -> None:
    if len(name) > MAX_NAME_CHARACTERS:
        raise InputError(f"{quoted(name)} is longer than the limit of {MAX_NAME_CHARACTERS:,} characters")


def _check_text(document: Document) -> None:
    length = len(document.text or "")
    if length > MAX_TEXT_CHARACTERS:
        raise InputError(f"the text is longer than the limit of {MAX_TEXT_CHARACTERS:,} characters")
    for field, spans in (("paragraphs", document.paragraphs), ("sentences", document.sentences)):
        for start, end in spans or ():
            if start > end or (document.text is not None and end > length):
                raise InputError(f"[{start}, {end}] in `{field}` is not a stretch of the text")


def _distinct_ids(records: Sequence[Mention | Cluster], plural: str) -> set[str]:
    ids = {record.id for record in records}
    if len(ids) < len(records):
        [(repeated, count)] = Counter(record.id for record in records).most_common(1)
        raise InputError(f"{count} {plural} have the id {quoted(repeated)}")
    return ids


def _check_mention(mention: Mention, text: str | None) -> None:
    start, end = mention.start, mention.end
    words = mention.text
    if start is not None and end is not None:
        if start > end:
            raise InputError(f"mention {quoted(mention.id)} starts at {start}, after its end at {end}")
        if text is not None:
            if end > len(text):
                raise InputError(
                    f"mention {quoted(mention.id)} ends at {end}, but the text has {len(text)} characters"
                )
            words = text[start:end]
    elif start != end:
        raise InputError(f"mention {quoted(mention.id)} needs both `start` and `end`, or neither")
    if words and mention.text and words != mention.text and _letters(words) != _letters(mention.text):
        raise InputError(
            f"mention {quoted(mention.id)} is {quoted(mention.text)}, but the text from {start} to {end} is "
            f"{quoted(words)}; offsets count code points"
        )
    check_name(words or "")


def _letters(text: str) -> str:
    return "".join(text.casefold().split())


def _check_cluster(cluster: Cluster, mention_ids: set[str]) -> None:
    members = cluster.mentions + [member for pair in cluster.attributive_pairs for member in pair]
    for member in members:
        if member not in mention_ids:
            raise InputError(f"cluster {quoted(cluster.id)} lists {quoted(member)}, which is no mention's id")
    for name in (*cluster.names, *cluster.within, cluster.kind or ""):
        check_name(name)
