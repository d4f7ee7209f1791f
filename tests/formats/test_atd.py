import json
import tarfile
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from geolinker.agreement.statistics import corpus_statistics
from geolinker.documents.codec import to_json_line
from geolinker.documents.formats import atd
from geolinker.documents.model import Cluster, Document, Link, Mention
from geolinker.documents.validation import check_document, parse_document
from geolinker.errors import InputError
from tests.agreement.builders import match, osm
from tests.formats.corpus import through, trip


def travelogue():
    def mention(sentence, entity, span, text, tag, **flags):
        return {
            "sentence_id": sentence,
            "entity_id": entity,
            "span": span,
            "text": text,
            "entity_type": tag,
            **flags,
        }

    def entity(members, name, type, has_name, **fields):
        common = {"normalized_name": name, "entity_type_merged": type, "has_name": has_name}
        return {**common, "has_reference": "best_ref_type" in fields, **fields, "member_mention_ids": members}

    return {
        "sections": {"001": {"sentence_ids": ["001-01", "001-02"]}, "002": {"sentence_ids": ["002"]}},
        "sentences": {
            "001-01": {
                "section_id": "001",
                "span_in_orig_text": [0, 8],
                "text": "青葉寺は古い寺。",
                "mention_ids": ["M001", "M002"],
            },
            "001-02": {
                "section_id": "001",
                "span_in_orig_text": [8, 14],
                "text": "若草へ行く。",
                "mention_ids": ["M003"],
            },
            "002": {"section_id": "002", "text": "二か所と宿。", "mention_ids": ["M005", "M004"]},
        },
        "mentions": {
            "M001": mention("001-01", "E001", [0, 3], "青葉寺", "FAC_NAME"),
            "M002": mention("001-01", "E001", [6, 7], "寺", "FAC_NOM"),
            "M003": mention("001-02", "E002", [0, 2], "若草", "LOC_NAME", ref_hie_amb=True),
            "M004": mention("002", "E003", [0, 3], "二か所", "LOC_OR_FAC"),
            "M005": mention("002", "E004", [4, 5], "宿", "FAC_NOM", note="ours"),
        },
        "entities": {
            "E001": entity(
                ["M001", "M002"],
                "青葉寺;青葉",
                "FAC",
                True,
                coref_attr_pairs="T1-T2",
                original_entity_id="C1",
                best_ref_type="OSM",
                best_ref_url=f"{osm(1)};{osm(2)}",
                best_ref_query="あおば",
            ),
            "E002": entity(
                ["M003"],
                "若草",
                "LOC",
                True,
                best_ref_type="Other_PARTOF",
                best_ref_url="http://a.example/x;y",
                second_A_ref_type="OSM_PARTOF",
                second_A_ref_url=osm(3),
                second_A_ref_query="若草町",
            ),
            "E003": entity(
                ["M004"],
                "二か所",
                "UNK",
                False,
                best_ref_type="Merged",
                best_ref_url="E001;E002",
            ),
            "E004": entity(["M005"], "青葉荘", "FAC", True),
        },
    }


def read(value):
    [document] = map(check_document, atd.from_json({"1": value}))
    return document


def written(document):
    return json.loads(json.dumps(atd.to_json([parse_document(json.loads(to_json_line(document)))])))[
        document.id
    ]


def without_text(value):
    for part in (*value["sentences"].values(), *value["mentions"].values()):
        part["text"] = ""
    return value


def test_a_file_becomes_a_document():
    document = read(travelogue())
    assert document.text == "青葉寺は古い寺。若草へ行く。\n\n二か所と宿。"
    assert (document.paragraphs, document.sentences) == ([(0, 14), (16, 22)], [(0, 8), (8, 14), (16, 22)])
    assert (document.mentions[1].attributive, document.mentions[2].specificity) == (True, "HIE_AMB")
    temple, town, both, inn = document.clusters
    assert (temple.names, temple.attributive_pairs) == (["青葉寺", "青葉"], [("M001", "M002")])
    assert (temple.link.best_url, temple.link.joint_urls) == (osm(1), [osm(2)])
    assert (town.link.tag, town.link.best_url, town.link.other_urls) == (
        "PART_OF",
        "http://a.example/x;y",
        [osm(3)],
    )
    assert (atd.merged_clusters(both.link), both.link.joint_urls) == (
        ["E001", "E002"],
        [osm(2), town.link.best_url],
    )
    assert inn.link == Link("NOT_FOUND")


@pytest.mark.parametrize("value", [travelogue(), without_text(travelogue())])
def test_a_round_trip_loses_nothing(value):
    assert written(read(value)) == value


def test_the_order_of_keys_does_not_matter():
    shuffled = read({name: dict(reversed(part.items())) for name, part in travelogue().items()})
    assert (shuffled.text, shuffled.mentions) == (read(travelogue()).text, read(travelogue()).mentions)


def test_the_whole_public_corpus_survives_a_round_trip(shared_data):
    with tarfile.open(shared_data / "atd-mcl" / "atd-mcl.tar.gz") as archive:
        files = [json.load(archive.extractfile(file)) for file in archive if file.name.endswith(".json")]
    assert len(files) == 213
    for value in files:
        assert {document.id: written(document) for document in atd.from_json(value)} == value


def test_entities_of_a_corpus_that_was_never_linked_have_no_link():
    value = travelogue()
    value["entities"] = {"E001": {"has_reference": False, "member_mention_ids": ["M001"]}}
    assert read(value).clusters[0].link is None


def test_statistics_count_names_and_unions_as_the_corpus_does():
    coverage = corpus_statistics([read(travelogue())]).link_coverage
    assert (coverage["named"].clusters, coverage["all"].any_url, coverage["all"].osm_url) == (3, 3, 1)


def test_a_changed_link_is_written_without_what_belonged_to_the_old_one():
    document = read(travelogue())
    temple, town, _, inn = document.clusters
    temple.link = replace(temple.link, best_url="https://www.wikidata.org/wiki/Q1", joint_urls=[])
    town.link = replace(town.link, tag="NOT_FOUND", best_url=None, other_urls=[osm(4), osm(3)])
    inn.mentions.append("M004")
    entities = written(document)["entities"]
    references = {
        id: {name: value for name, value in each.items() if "_ref_" in name} for id, each in entities.items()
    }
    assert references["E001"] == {"best_ref_type": "WD", "best_ref_url": "https://www.wikidata.org/wiki/Q1"}
    assert references["E002"] == {
        "second_A_ref_type": "OSM", "second_A_ref_url": osm(4),
        "second_B_ref_type": "OSM_PARTOF", "second_B_ref_url": osm(3), "second_B_ref_query": "若草町",
    }  # fmt: skip
    assert references["E003"]["best_ref_type"] == "OSM"
    assert (entities["E002"]["has_reference"], entities["E004"]["has_name"]) == (False, False)


def test_edited_mentions_and_sentences_are_written_as_they_are_now():
    document = read(travelogue())
    document.sentences[:2] = [(0, 14)]
    document.mentions[2].specificity = None
    document.mentions.append(Mention("M006", 4, 6))
    value = written(document)
    assert value["sentences"]["001"] == {
        "section_id": "001",
        "text": "青葉寺は古い寺。若草へ行く。",
        "mention_ids": ["M001", "M002", "M003", "M006"],
    }
    assert value["mentions"]["M003"]["span"] == [8, 10]
    assert "ref_hie_amb" not in value["mentions"]["M003"]


def test_a_document_from_elsewhere_keeps_its_own_fields(tmp_path):
    document = replace(trip(), lang="en", extra={"shelf": 3})
    back = through("atd", document, tmp_path)
    assert (back.lang, back.extra["shelf"], back.mentions) == ("en", 3, document.mentions)
    assert replace(back.clusters[0].link, extra={}) == document.clusters[0].link
    assert back.clusters[0].attributive_pairs == [("m-1", "m-2")]


def test_names_alone_and_gold_of_coordinates_alone_come_back(tmp_path):
    clusters = [Cluster("a", names=["Vaduz"], link=Link("MATCH", lat=1, lon=2)), Cluster("b", link=match(1))]
    back = through("atd", Document("d", clusters=clusters), tmp_path)
    assert (back.clusters[0].link, back.clusters[1].link.best_url) == (clusters[0].link, osm(1))


@pytest.mark.parametrize(
    ("part", "id", "field", "value", "message"),
    [
        ("mentions", "M001", "span", [0, 99], "sentence '001-01' has 8 characters"),
        ("mentions", "M001", "span", [1, 3], "mention 'M001' is '青葉寺', but"),
        ("mentions", "M001", "sentence_id", "9", "mention 'M001': its `sentence_id`"),
        ("mentions", "M001", "entity_type", "CITY", "mention 'M001': Invalid enum value 'CITY'"),
        ("sections", "001", "sentence_ids", ["9"], "section '001' lists '9'"),
        ("entities", "E001", "best_ref_type", "Map", "entity 'E001'.*'Map'.*best_ref_type"),
        ("entities", "E001", "best_ref_url", None, "entity 'E001'.*no `best_ref_url`"),
        ("entities", "E001", "member_mention_ids", ["M9"], "cluster 'E001' lists 'M9'"),
    ],
)
def test_a_fault_is_named_with_its_place(part, id, field, value, message):
    damaged = travelogue()
    damaged[part][id][field] = value
    with pytest.raises(InputError, match=f"document '1': {message}"):
        read(damaged)


@given(st.data(), st.sampled_from([None, True, -1, 7, "", "M001", [], [5, 2], ["x"], {}, {"tag": 1}]))
def test_any_value_in_any_field_is_written_back_or_refused(data, value):
    damaged = travelogue()
    part = damaged[data.draw(st.sampled_from(sorted(damaged)))]
    record = part[data.draw(st.sampled_from(sorted(part)))]
    record[data.draw(st.sampled_from([*record, "link", "mention_ids"]))] = value
    with suppress(InputError):
        assert written(read(damaged))["entities"].keys() == damaged["entities"].keys()
