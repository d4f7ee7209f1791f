import json
import os
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from click.testing import CliRunner

from geolinker.cli import main
from geolinker.documents.model import Cluster, Document, Link, Mention, Review
from geolinker.errors import ServiceError
from geolinker.gazetteer.gazetteer import Gazetteer
from geolinker.linking.fallback import WikidataFallback, pace
from tests.agreement.builders import match, not_found, osm
from tests.network.server import Reply
from tests.network.wikimedia import Wikimedia, as_json, claim, position
from tests.worlds import node

NAME = "Drachenfels Chapel"
NEAR, FAR = position(47.15, 9.52), position(-30, 140)


@pytest.fixture(scope="module")
def db(make_gazetteer):
    town = node(1, 47.1, 9.5, name="Oberau", place="town", wikidata="Q100")
    return make_gazetteer([town, node(2, 47.2, 9.6, name="Alte Kapelle", historic="church", wikidata="Q200")])


@pytest.fixture
def wiki(server):
    return Wikimedia(server)


@pytest.fixture
def resolve(db, wiki):
    """The new link of a cluster in a document that is about Oberau."""

    def resolve(
        link=None, *, name=NAME, tag="FAC_NAME", anchored=True, allowed=None, near=None, lang=None, **options
    ):
        clusters = [Cluster("c", ["m"], [name], link=link or not_found(confidence=0.9))]
        clusters += [Cluster("town", names=["Oberau"], link=match(1, lat=47.1, lon=9.5))] if anchored else []
        document = Document("d", lang, mentions=[Mention("m", text=name, type=tag)], clusters=clusters)
        with Gazetteer(db) as gazetteer, closing(WikidataFallback(**options)) as fallback:
            return fallback.resolve(document, gazetteer, allowed, near).clusters[0].link

    return resolve


def test_a_place_near_the_documents_others_is_found(wiki, resolve):
    wiki.item("Q1", NAME, articles=20, P625=FAR)
    wiki.item("Q2", NAME, P625=NEAR)
    link = resolve()
    assert (link.tag, link.source, link.best_url) == ("MATCH", "wikidata", "https://www.wikidata.org/wiki/Q2")
    assert (link.lat, link.lon, link.place.wikidata, link.other_urls, link.confidence) == (
        47.15,
        9.52,
        "Q2",
        [],
        0.8,
    )


@pytest.mark.parametrize(
    ("label", "claims"),
    [
        (NAME, {"P625": FAR}),
        (NAME, {}),
        (NAME, {"P625": position(47.15, 9.52, globe="Q405")}),
        (NAME, {"P625": position(47.15, 9.52, rank="deprecated")}),
        (NAME, {"P625": [{"mainsnak": {"snaktype": "somevalue"}}]}),
        (NAME, {"P625": NEAR, "P585": claim({"time": "+1499-00-00T00:00:00Z"})}),
        (NAME, {"P625": NEAR, "P31": claim({"id": "Q5"})}),
        (NAME, {"P625": NEAR, "P1082": claim({"amount": "+900"})}),
        (f"{NAME} Road", {"P625": NEAR}),
    ],
    ids=["far", "nowhere", "moon", "deprecated", "unknown", "event", "person", "town", "longer name"],
)
def test_what_is_not_this_place_is_passed_over(wiki, resolve, label, claims):
    wiki.item("Q1", label, **claims)
    assert resolve() == not_found(confidence=0.9)


def test_a_widely_known_place_may_lie_far_away(wiki, resolve):
    wiki.item("Q1", "Australia", articles=200, P625=FAR)
    assert resolve(name="Australia", tag="LOC_NAME").lat == -30


def test_with_no_other_place_the_gazetteers_area_is_preferred(wiki, resolve):
    wiki.item("Q1", NAME, articles=2, P625=FAR)
    wiki.item("Q2", NAME, P625=NEAR)
    link = resolve(anchored=False)
    assert (link.place.wikidata, link.other_urls, link.confidence) == (
        "Q2",
        ["https://www.wikidata.org/wiki/Q1"],
        0.5,
    )


def test_near_counts_as_one_of_the_documents_places(wiki, resolve):
    wiki.item("Q1", NAME, P625=FAR)
    wiki.item("Q2", NAME, P625=NEAR)
    assert resolve(anchored=False, near=(-30.1, 140.1)).place.wikidata == "Q1"


def test_a_hard_limit_holds(wiki, resolve):
    wiki.item("Q1", NAME, P625=NEAR)
    assert resolve(allowed=lambda cluster, lat, lon: lat < 0).tag == "NOT_FOUND"


def test_the_osm_entry_that_carries_the_id_is_returned_even_through_a_redirect(wiki, resolve):
    wiki.item("Q7", NAME, redirect="Q200")
    link = resolve()
    assert (link.source, link.best_url, link.place.name) == ("osm", osm(2), "Alte Kapelle")


def test_part_of_gives_way_to_the_thing_itself_and_not_to_its_container(wiki, resolve):
    part = Link("PART_OF", best_url=osm(1), lat=47.1, lon=9.5, confidence=0.7)
    wiki.item("Q1", NAME, P625=NEAR)
    wiki.item("Q100", "Oberau Gate", P625=NEAR)
    assert (resolve(part).source, resolve(part, name="Oberau Gate")) == ("wikidata", part)


def test_wikipedia_is_asked_only_when_wikidata_has_nothing(server, wiki, resolve):
    wiki.page(NAME, 47.1, 9.5, disambiguation="")
    wiki.page(f"{NAME} (Oberau)", 47.15, 9.52, wikibase_item="bad id")
    assert resolve().best_url == "https://en.wikipedia.org/wiki/Drachenfels_Chapel_(Oberau)"
    wiki.item("Q1", "Rosenhof Mill", P625=NEAR)
    assert (resolve(name="Rosenhof Mill").source, len(server.requests_for("/wikipedia/en"))) == (
        "wikidata",
        1,
    )


def test_a_wikipedia_redirect_leads_to_the_item_unless_it_names_a_section(wiki, resolve):
    wiki.page("Saint Rochus", 0, 0, wikibase_item="Q1")
    wiki.item("Q1", "Saint Rochus", P625=NEAR)
    wiki.redirects += [
        {"from": NAME, "to": "Saint Rochus"},
        {"from": "Rochus Well", "to": "Saint Rochus", "tofragment": "Well"},
    ]
    assert (resolve().source, resolve(name="Rochus Well").tag) == ("wikidata", "NOT_FOUND")


@pytest.mark.parametrize(("lang", "code"), [("ja-JP", "ja"), ("jp", "ja"), ("Japanese", "ja"), ("x.y", "en")])
def test_the_documents_language_picks_the_wiki_however_it_is_spelt(server, resolve, lang, code):
    resolve(lang=lang)
    assert server.requests[-1].path == f"/wikipedia/{code}"


def test_a_names_script_picks_the_language(server, resolve):
    resolve(name="青葉ケ丘神社")
    assert [(request.path, request.params.get("language")) for request in server.requests] == [
        ("/wikidata", "ja"),
        ("/wikipedia/ja", None),
    ]


@pytest.mark.parametrize(
    "cluster",
    [
        {"link": not_found(reason="nothing to identify it")},
        {"link": not_found(review=Review("ana"))},
        {"link": match(2, confidence=0.3)},
        {"name": "my aunt's flat", "tag": "FAC_NOM"},
        {"name": "N/A"},
        {"name": "221 Rosenhof Street"},
        {"name": "word " * 30},
    ],
)
def test_what_is_no_name_to_look_up_is_never_sent(server, resolve, cluster):
    assert resolve(**cluster) == cluster.get("link", not_found(confidence=0.9))
    assert server.requests == []


def test_answers_are_cached_for_a_while(server, wiki, resolve, tmp_path):
    wiki.item("Q1", NAME, P625=NEAR)
    assert (resolve(), len(server.requests)) == (resolve(), 2)
    for path in tmp_path.glob("cache/*/*/*.json"):
        os.utime(path, (0, 0))
    assert (resolve().source, len(server.requests)) == ("wikidata", 4)


def test_lag_is_waited_out_in_a_batch_and_ignored_for_a_person(server, wiki, resolve, waits):
    server.faults["/wikidata"] = [as_json({"error": {"code": "maxlag"}}, headers={"Retry-After": "8"})] * 2
    resolve()
    assert (waits, server.requests[-1].params["maxlag"]) == ([8, 16], "5")
    resolve(name="Rosenhof Mill", interactive=True)
    assert "maxlag" not in server.requests[-1].params


@pytest.mark.parametrize("path", ["/wikidata", "/wikipedia/en"])
@pytest.mark.parametrize(
    "fault",
    [
        Reply(status=503),
        Reply(status=403),
        Reply(b"<html>"),
        as_json({}),
        as_json({"error": {"code": "readonly"}}),
        as_json({"error": {"code": "badvalue"}}),
    ],
)
def test_an_outage_is_raised_and_not_cached(server, wiki, resolve, path, fault):
    wiki.page(NAME, 47.15, 9.52)
    server.faults[path] = [fault] * 5
    with pytest.raises(ServiceError):
        resolve()
    server.faults.clear()
    assert resolve().source == "wikipedia"


def test_one_request_is_made_at_a_time(server, resolve):
    answer, running, most = server.routes["/wikidata"], [], []

    def slowly(request):
        running.append(request)
        time.sleep(0.05)
        most.append(len(running))
        running.pop()
        return answer(request)

    server.routes["/wikidata"] = slowly
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda name: resolve(name=name), ["Rosenhof", "Lindenhof", "Eichenhof"]))
    assert most == [1, 1, 1]


def test_the_command_reports_an_outage_and_writes_no_not_found(server, db, tmp_path):
    server.routes["/wikidata"] = lambda _: Reply(status=503)
    path, output = tmp_path / "names.jsonl", tmp_path / "out.jsonl"
    path.write_text(json.dumps({"id": "d", "clusters": [{"id": "c", "names": [NAME]}]}))
    arguments = ["link", str(path), "--db", db, "--fallback", "wikidata", "-o", str(output)]
    result = CliRunner().invoke(main, arguments, catch_exceptions=False)
    assert (result.exit_code, "unavailable: HTTP 503" in result.stderr, output.exists()) == (1, True, False)


def test_the_command_sends_names_only_when_asked(server, wiki, db, tmp_path):
    wiki.item("Q1", NAME, P625=NEAR)
    path = tmp_path / "names.jsonl"
    path.write_text(json.dumps({"id": "d", "clusters": [{"id": "c", "names": [NAME]}]}))

    def link(*options):
        result = CliRunner().invoke(main, ["link", str(path), "--db", db, *options], catch_exceptions=False)
        return json.loads(result.stdout)["clusters"][0]["link"]

    assert (link()["tag"], server.requests) == ("NOT_FOUND", [])
    assert link("--fallback", "wikidata")["source"] == "wikidata"
    assert link("--fallback", "wikidata", "--within", "9.4,47.0,9.51,47.11")["tag"] == "NOT_FOUND"


def test_minutes_of_lag_are_waited_out_in_view_but_not_for_ever(server, wiki, resolve, waits, caplog):
    wiki.item("Q1", NAME, P625=NEAR)
    lag = as_json({"error": {"code": "maxlag"}})
    server.faults["/wikidata"] = [lag] * 12
    assert (resolve().source, sum(waits) > 300) == ("wikidata", True)
    assert "Waiting 60 s" in caplog.text
    server.faults["/wikidata"] = [lag] * 100
    with pytest.raises(ServiceError, match="has lagged for"):
        resolve(name="Rosenhof Mill")


@pytest.mark.parametrize(("contact", "limit"), [("", 10), ("ann@example.org", 200)])
def test_no_minute_has_more_requests_than_are_allowed(monkeypatch, tmp_path, waits, caplog, contact, limit):
    monkeypatch.setenv("GEOLINKER_CONTACT", contact)
    monkeypatch.setattr(pace, "time", lambda: sum(waits))
    times = []
    for _ in range(2 * limit + 1):
        pace.take_turn(tmp_path / "requests.json")
        times.append(sum(waits))
    assert (times[limit - 1], times[limit], times[-1]) == (0, 61, 122)
    assert f"Wikimedia allows {limit} requests a minute" in caplog.text


@pytest.mark.parametrize("options", [[], ["--contact", "ann@example.org"]])
def test_the_command_asks_for_a_contact_and_sends_it(server, wiki, db, monkeypatch, options):
    monkeypatch.setenv("GEOLINKER_CONTACT", "")
    arguments = ["link", "-", "--db", db, "--fallback", "wikidata", "--column", "place", *options]
    result = CliRunner().invoke(main, arguments, f"place\n{NAME}\n")
    assert ("give --contact" in result.stderr) == (not options)
    assert ("ann@example.org" in server.requests[0].headers["User-Agent"]) == bool(options)
