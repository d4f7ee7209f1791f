from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from geolinker.documents.model import Document
from geolinker.documents.writing import write_documents
from geolinker.events.corpus import Corpus, EventLink, Storyline
from geolinker.events.formats.documents import corpus_of
from geolinker.events.formats.reading import read_corpus
from geolinker.events.resolvers.base import resolve
from geolinker.events.resolvers.catalogue import load_resolver
from geolinker.events.timeline.entries import timelines_of
from geolinker.events.timeline.page import write_timeline_page
from geolinker.events.timeline.statements import statements_of
from tests.events.builders import NEWS, document, run
from tests.web.support import MARKUP

TEXTS = (
    "Date: May 3, 2011\n\nA fire [spread|a] in Alderton on Monday. A wall [fell|b].",
    f"Title: {MARKUP}\nDate: May 9, 2011\n\nThe fire [spread|a] in Freedonia {MARKUP}. "
    "Police said on Sunday that a wall [fell|b]. The mayor [resigned|c] on May 8.",
    "Date: May 10, 2011\n\nThe old mayor [quit|c] her post in Farhaven.",
)
CORPUS = corpus_of(map(document, "xyz", TEXTS))


def facts(entry):
    return entry.heading, entry.stated_day and entry.stated_day.day, entry.place and entry.place.name


def test_each_articles_main_event_has_an_entry_with_the_minor_ones_beneath(linker):
    [timeline] = timelines_of(CORPUS, linker)
    assert list(map(facts, timeline.entries)) == [
        ("A fire spread in Alderton on Monday", 2, "Alderton"),
        ("The old mayor quit her post in Farhaven", 8, "Farhaven"),
        (MARKUP, None, "Freedonia"),
    ]
    assert [facts(minor) for minor in timeline.entries[0].minor] == [("A wall fell", None, None)]


@pytest.mark.parametrize(
    ("sentence", "day"),
    [
        ("It [sank] on Monday.", "2024-01-01"),
        ("It [sank] on Wednesday.", "2024-01-03"),
        ("It [sank] on Thursday.", "2023-12-28"),
        ("It [sank] last Wednesday.", "2023-12-27"),
        ("It will [sail] on Thursday.", "2024-01-04"),
        ("The [trial] is set. It [opens] next Friday.", "2024-01-05"),
        ("Yesterday it [sank].", "2024-01-02"),
        ("It [sank] two days ago.", "2024-01-01"),
        ("It [sank] on December 30, police said on Tuesday.", "2023-12-30"),
        ("It [sank] on 4 March 1999.", "1999-03-04"),
        ("It [sank] on Friday, June 2.", "2023-06-02"),
        ("It [sank] on June 1 last year.", "2023-06-01"),
        ("On December 7, two ships [sank].", "2023-12-07"),
        ("A ferry, which was old, [sank] on Monday.", "2024-01-01"),
        ("A storm came on Monday and [flooded] the quay.", "2024-01-01"),
        ("Police blamed Monday's [fire].", "2024-01-01"),
        ("They [appear] on Friday.", "2024-01-05"),
        ("A car [hit] it on Friday.", "2023-12-29"),
        ("The tree [fell] on Friday.", "2023-12-29"),
        ("Police are [investigating] a fire in Orn on Monday.", None),
        ("Ten died in Monday's [fire].", "2024-01-01"),
        ("ORN, Jan 3 (Wire) - A ferry [sank] in the deep and cold northern bay yesterday.", "2024-01-02"),
        ("ORN, Jan 3 (Wire) - A ferry [sank].", None),
        ("ORN, Ala., Jan. 3, 2024 -- A ferry [sank].", None),
        ("Orn, 3 January 2024: A ferry [sank].", None),
        ("It [sank] on Sunday, Dec. 17.", "2023-12-17"),
        ("It [sank] on Sunday (December 17).", "2023-12-17"),
        ("It [sank] on Sept. 11, 2019.", "2019-09-11"),
        ("It [sank] on March 4 of 2019.", "2019-03-04"),
        ("In 2019, it [sank] on March 4.", None),
        ("It [sank] on March 4 that year.", None),
        ("It [sank] on Monday or Tuesday.", None),
        ("It [sank] between Monday and Tuesday.", None),
        ("It [burned] on 28-29 December.", None),
        ("It [sails] every Monday.", None),
        ("It [sank] on the first Monday of December.", None),
        ("In May 12 people [died].", None),
        ("It could [sail] on Friday.", None),
        ("It may [sail] next Friday.", "2024-01-05"),
        ("He would not [comment] on Monday.", "2024-01-01"),
        ("He is being [sentenced] on Friday.", None),
        ("It was due to [sail] on Monday.", None),
        ("Police [arrested] a man over the killing of a woman on Sunday.", None),
        ("It [sank] in March.", None),
        ("They [met] in New York Monday.", "2024-01-01"),
        ("They [met] at the White House Tuesday.", "2024-01-02"),
        ("A storm [hit] Florida Monday.", "2024-01-01"),
        ("Shops [lost] money in Black Friday sales.", None),
        ("They [beat] Sheffield Wednesday.", None),
        ("It [sank], according to USA Today.", None),
        ("USA Today [sacked] its editor.", None),
        ("The Sunday Times [sacked] its editor.", None),
        ("On Monday a man who [fell] spoke.", None),
        ("Police said on Monday that it [sank].", None),
        ("Police said on Monday a ferry [sank].", None),
        ("It reopened on Tuesday, a day after it [burned].", None),
        ("It [reopened] after the fire on Monday.", None),
        ("Police [blamed] Monday's fire.", None),
        ("The council voted on Monday to [build] a wall.", None),
        ("It has [burned] since Monday.", None),
        ('"It [sank] today," he said on Monday.', None),
    ],
)
def test_an_event_has_a_day_only_where_its_own_clause_gives_it(sentence, day):
    [article] = corpus_of([document("a", f"Date: January 3, 2024\n\n{sentence}")]).articles().values()
    [timeline] = timelines_of(Corpus((Storyline("s", (article,)),), {}))
    statements = statements_of(timeline.storyline.articles[0], [])
    [statement] = (each for each in statements if each.mention.start == article.mentions[-1][0])
    assert str(statement.time and statement.time.day) == str(day)


@pytest.mark.parametrize(
    ("sentence", "place"),
    [
        ("A jet [crashed] near Alderton.", "Alderton"),
        ("A jet [crashed] in the capital of Freedonia, Alderton.", "Alderton"),
        ("A jet named Spirit of Alderton [crashed].", None),
        ("A man born in Alderton [died].", None),
        ("A storm [hit] Freedonia.", "Freedonia"),
        ("She [visited] Alderton on Monday.", "Alderton"),
        ("They [met] in Alderton Monday.", "Alderton"),
        ("A storm [struck] the northern city of Alderton yesterday.", "Alderton"),
        ("A tax [hit] Freedonia farmers.", None),
        ("A minister [praised] Freedonia.", None),
        ("A jet from Alderton [crashed].", None),
        ("A jet [crashed] after it refuelled in Alderton.", None),
    ],
)
def test_an_event_has_a_place_only_where_its_own_clause_sets_it_there(linker, sentence, place):
    [timeline] = timelines_of(Corpus(corpus_of([document("a", sentence)]).storylines, {}), linker)
    assert facts(timeline.entries[0])[2] == place


def test_a_minor_event_of_another_day_is_headed_by_its_own_words_alone():
    text = "Police blamed Monday's fire. The council voted to mend the quay, which was flooded on May 1."
    corpus = corpus_of([document("a", f"Date: May 4, 2011\n\nA mayor [quit]. {text}")])
    [timeline] = timelines_of(Corpus(corpus.storylines, {}))
    assert [(entry.day.day, entry.heading) for entry in timeline.entries] == [
        (1, "The quay, which was flooded on May 1"),
        (2, "Monday's fire"),
        (4, "A mayor quit"),
    ]


def test_a_table_gives_the_place_of_a_headline_and_not_its_background_as_the_event(linker, tmp_path):
    (tmp_path / "news.csv").write_text(
        "title,date,text\n"
        "Protest in Alderton over air strike,2024-03-10,Crowds marched on Saturday against an air strike.\n"
    )
    [timeline] = timelines_of(Corpus(read_corpus(tmp_path / "news.csv").storylines, {}), linker)
    assert facts(timeline.entries[0])[1:] == (9, "Alderton")


def test_a_day_that_was_still_to_come_is_shown_as_expected(tmp_path):
    text = "Date: May 4, 2011\n\nA ferry [sank] on Monday. The inquiry will [begin] on Friday."
    write_timeline_page(Corpus(corpus_of([document("a", text)]).storylines, {}), tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text()
    assert ">on May 2, 2011<" in page
    assert ">expected on May 6, 2011<" in page


def test_like_events_months_apart_are_not_one_entry():
    dates = {"a": "February 23", "b": "July 21"}
    corpus = corpus_of(
        document(id, f"Date: {day}, 2008\n\nA jet [crashed]. Men [swam].") for id, day in dates.items()
    )
    [timeline] = timelines_of(resolve(corpus, load_resolver("lemma")))
    assert [(entry.day.month, len(entry.statements)) for entry in timeline.every_entry()] == [(2, 1), (7, 1)]


def test_events_whose_stated_days_differ_are_apart_even_if_they_are_labelled_one():
    days = {"a": "Monday", "b": "Tuesday"}
    corpus = corpus_of(
        document(id, f"Date: May 4, 2011\n\nIt [fell|e] on {day}.") for id, day in days.items()
    )
    assert [entry.day.day for entry in timelines_of(corpus)[0].entries] == [2, 3]


def test_a_chain_of_links_is_not_one_event():
    corpus = corpus_of(document(id, "It [fell].") for id in "abcd")
    chain = Corpus(corpus.storylines, dict.fromkeys(pairwise(corpus.storylines[0].mentions()), EventLink()))
    assert [len(entry.statements) for entry in timelines_of(chain)[0].entries] == [2, 2]


def test_a_corpuss_own_labels_are_used_unless_a_model_is_named(tmp_path, caplog):
    documents = [document("a", "A pier [fell|e]."), document("b", "Boats [sang|e].")]
    write_documents(documents, tmp_path / "labelled.jsonl")
    for options, entries in (((), 1), (("--model", "lemma"), 2)):
        run("timeline", tmp_path / "labelled.jsonl", *options, "-o", tmp_path / "page.html")
        assert (tmp_path / "page.html").read_text().count('<li class="event">') == entries


_WORDS = [
    "it",
    "fell",
    "fire",
    "and",
    ",",
    "after",
    "who",
    "to",
    "on",
    "Monday",
    "May",
    "31",
    "last",
    "year",
    "ago",
    "'s",
    '"',
    ".",
    "said",
    "will",
    "of",
    "the",
    "2011",
]


@given(st.lists(st.lists(st.sampled_from(_WORDS), max_size=25).map(" ".join), min_size=2, max_size=3))
def test_any_article_gets_one_main_entry_and_no_entry_contradicts_its_mentions(texts):
    documents = (
        Document(str(id), subtopic="s", date=f"2011-05-0{id + 1}", text=text) for id, text in enumerate(texts)
    )
    [timeline] = timelines_of(resolve(corpus_of(documents), load_resolver("lemma")))
    assert sum(len(entry.main_of) for entry in timeline.entries) == len(texts)
    for entry in timeline.every_entry():
        assert {each.time.day for each in entry.statements if each.time} <= {entry.day, None}


def test_an_article_that_fits_no_storyline_is_named(tmp_path, caplog):
    for name in ("fire-1.txt", "fire-2.txt"):
        (tmp_path / name).write_bytes((NEWS / name).read_bytes())
    (tmp_path / "choir.txt").write_text("A choir sang hymns and won a prize.")
    run("storylines", tmp_path)
    assert "Left out 1 article in no chosen storyline: choir" in caplog.text


def test_without_a_gazetteer_the_page_says_why_it_has_no_map(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("GEOLINKER_DB", raising=False)
    assert run("timeline", NEWS, "-o", "news.html").exit_code == 0
    page = (tmp_path / "news.html").read_text()
    assert page.count('class="storyline"') == 2
    assert "no gazetteer was given" in page
    assert run("timeline", NEWS, "-o", "news.html", "--db", "missing.db").exit_code == 1


def test_the_page_draws_its_map_keeps_text_as_text_and_asks_for_tiles_only_on_request(
    linker, tmp_path, new_page, assert_accessible
):
    write_timeline_page(CORPUS, tmp_path / "page.html", linker)
    page = new_page()
    page.set_content((tmp_path / "page.html").read_text())
    page.locator(".map-name.marked").nth(2).wait_for()
    assert sorted(page.locator(".map-name.marked").all_inner_texts()) == [
        "Alderton (1)",
        "Farhaven (1)",
        "Freedonia (1)",
    ]
    page.get_by_role("button", name="Farhaven").click()
    assert page.locator(".chosen h3").inner_text() == "The old mayor quit her post in Farhaven"
    assert MARKUP in page.locator("aside").inner_text()
    assert page.outside == []
    assert_accessible(page)
    with page.expect_request("https://tile.openstreetmap.org/**"):
        page.get_by_label("Street map").check()


def test_a_country_is_not_drawn_at_the_scale_of_a_street(linker, tmp_path, new_page):
    corpus = corpus_of(document(id, "A war [began|a] in Freedonia.") for id in "xy")
    write_timeline_page(corpus, tmp_path / "page.html", linker)
    page = new_page()
    page.set_content((tmp_path / "page.html").read_text())
    assert page.locator(".leaflet-control-scale-line").inner_text().endswith("00 km")
