"""Small corpora and dumps, written in the tests themselves."""

import json
import re
from pathlib import Path
from xml.sax.saxutils import escape, quoteattr

from click.testing import CliRunner

from geolinker.cli import main
from geolinker.documents.model import Cluster, Document, Mention
from geolinker.events.formats.documents import corpus_of

NEWS = Path(__file__).parents[2] / "examples" / "news"

_MARK = re.compile(r"\[([^\]|]+)(?:\|(\w+))?\]")


def run(*arguments):
    """The result of `geolinker events`, which may fail but never with a traceback."""
    return CliRunner().invoke(main, ["events", *map(str, arguments)], catch_exceptions=False)


def run_json(*arguments):
    result = run(*arguments, "--json")
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def document(id, marked, subtopic="s", **extra):
    """From a text like "A ferry [sank|e1] and [burnt]", where e1 is the cluster."""
    text, mentions, clusters, position = "", [], {}, 0
    for match in _MARK.finditer(marked):
        text += marked[position : match.start()]
        mentions.append(Mention(f"m{len(mentions)}", len(text), len(text) + len(match[1])))
        text, position = text + match[1], match.end()
        if match[2]:
            clusters.setdefault(f"{subtopic} {match[2]}", []).append(mentions[-1].id)
    return Document(
        id,
        extra=extra,
        subtopic=subtopic,
        text=text + marked[position:],
        mentions=mentions,
        clusters=[Cluster(*cluster) for cluster in clusters.items()],
    )


def ferry_documents(prefix="", **extra):
    texts = (
        "A ferry [sank|sink] off Orn on Monday. Divers [rescued|rescue] 12 passengers. "
        "The captain [slept|sleep].",
        "Twelve passengers were [saved|rescue] after the ferry [sank|sink] off Orn. "
        "Police [arrested|arrest] the captain.",
        "The [arrest|arrest] of the captain followed the [sinking|sink] of a ferry off Orn. "
        "A choir [sang|sing].",
    )
    return [
        document(f"{prefix}{id}", text, f"{prefix}ferry", **extra)
        for id, text in zip("cab", texts, strict=True)
    ]


def ferry_corpus(storylines=1):
    return corpus_of(each for number in range(storylines) for each in ferry_documents(str(number or "")))


def mention(corpus, article, words):
    text = corpus.articles()[article].text
    return next(
        each
        for each in sorted(corpus.mentions())
        if each.article == article and text[each.start : each.end] == words
    )


def words_of(corpus):
    """The links, as pairs of words."""
    articles = corpus.articles()
    return {
        "=".join(sorted(articles[id].text[start:end] for id, start, end in pair)) for pair in corpus.links
    }


def page(id, title, text, ns=0, redirect=None):
    element = f"<redirect title={quoteattr(redirect)}/>" if redirect else ""
    revision = f"<revision><id>9{id}</id><text>{escape(text)}</text></revision>"
    return f"<page><title>{escape(title)}</title><ns>{ns}</ns><id>{id}</id>{element}{revision}</page>"


def wikitext(related=(), categories=(), day=1, status="{{publish}}"):
    links = "".join(f"*{{{{wikinews|title={title}|date=May 1, 2011}}}}\n" for title in related)
    foot = "".join(f"[[Category:{name}]]" for name in categories)
    body = f"{{{{date|May {day}, 2011}}}}\nA ferry sank."
    return f"{body}\n\n== Related news ==\n{links}\n== Sources ==\n{status}\n{foot}"


def dump(*pages):
    return (
        f'<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/">{"".join(pages)}</mediawiki>'.encode()
    )


def ecb_files(topic=1):
    """Two documents in ECB+'s XML. Sentence 1 of each is not selected."""

    def xml(words, relations):
        tokens = "".join(
            f'<token t_id="{number}" sentence="{int(number > 6)}" number="0">{word}</token>'
            for number, word in enumerate(words.split(), 1)
        )
        markables = (
            '<ACTION_OCCURRENCE m_id="1"><token_anchor t_id="2"/><token_anchor t_id="4"/></ACTION_OCCURRENCE>'
            '<NEG_ACTION_STATE m_id="2"><token_anchor t_id="6"/></NEG_ACTION_STATE>'
            '<HUMAN_PART_PER m_id="3"><token_anchor t_id="1"/></HUMAN_PART_PER>'
            '<ACTION_REPORTING m_id="4"><token_anchor t_id="8"/></ACTION_REPORTING>'
            '<ACTION_OCCURRENCE m_id="9" instance_id="ACT1"/>'
        )
        return f"<Document>{tokens}<Markables>{markables}</Markables>{relations}</Document>"

    link = (
        '<Relations><CROSS_DOC_COREF r_id="1" note="ACT1">'
        '<source m_id="1"/><source m_id="4"/><target m_id="9"/></CROSS_DOC_COREF></Relations>'
    )
    return {
        f"ECB+/{topic}/{topic}_1ecb.xml": xml("Crews put it out , unhurt Police said", link),
        f"ECB+/{topic}/{topic}_2ecb.xml": xml("They put flames out , unharmed Mayor spoke", link),
        "ECBplus_coreference_sentences.csv": f"Topic,File,Sentence Number\n{topic},1ecb,0 \n{topic},2ecb,0\n",
    }


def write_files(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder
