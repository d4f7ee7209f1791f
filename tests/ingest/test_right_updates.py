"""Changes and newer cuts go where they belong, and never bring back or lose data in silence."""

import osmium
import pytest
from click.testing import CliRunner
from osmium.osm import mutable

from geolinker.cli import main
from geolinker.errors import InputError
from geolinker.gazetteer.gazetteer import Gazetteer
from geolinker.gazetteer.manifest import Replication
from geolinker.ingest.pipeline import ingest
from geolinker.ingest.update import Changes, update
from tests.worlds import all_places, node, write_extract

NORTH = [node(id, 60 + id / 1000, 25, name=f"North {id}") for id in range(1, 11)]
SOUTH = [node(id, 43 + id / 1000, 7, name=f"South {id}") for id in range(101, 111)]
CAFE = '<node id="500" version="1" lat="60.005" lon="25"{}><tag k="name" v="Ghost Cafe"/></node>'
OPENING, CLOSING = f"<create>{CAFE.format('')}</create>", '<delete><node id="500" version="2"/></delete>'


def names(db):
    return {place.name for place in all_places(db).values()}


def sources(summary):
    return [source.name for source in summary.info.sources]


def dated(elements, path, date, feed=""):
    header = osmium.io.Header()
    header.set("osmosis_replication_timestamp", f"{date}T00:00:00Z")
    header.set("osmosis_replication_base_url", feed)
    with osmium.SimpleWriter(str(path), header=header, overwrite=True) as writer:
        for one in elements:
            writer.add(
                mutable.Node(id=one["id"], version=1, location=(one["lon"], one["lat"]), tags=one["tags"])
            )
    return path


@pytest.fixture
def db(make_db, tmp_path):
    regions = {"south": SOUTH, "north": NORTH}
    files = [dated(nodes, tmp_path / f"{name}.osm.pbf", "2020-01-01") for name, nodes in regions.items()]
    ingest(files, db := make_db())
    return db


@pytest.fixture
def apply(db, tmp_path):
    def apply(*bodies, source=None):
        files = [tmp_path / f"{number}.osc" for number in range(len(bodies))]
        for file, body in zip(files, bodies, strict=True):
            file.write_text(f'<osmChange version="0.6">{body}</osmChange>')
        return update([Changes(files, source)], db)

    return apply


def test_a_change_outside_every_extract_is_left_out_and_counted(db, apply):
    abroad = """<create><node id="600" version="1" lat="10" lon="10"><tag k="name" v="Abroad"/></node>
        <way id="600" version="1"><nd ref="600"/><nd ref="601"/><tag k="name" v="Far Lane"/></way></create>"""
    before, alone = names(db), apply(abroad)
    assert (alone.changed, "outside every extract: the changes to 2 elements" in alone.notes[0]) == (
        False,
        True,
    )
    assert apply(abroad + OPENING).notes == alone.notes
    assert names(db) == before | {"Ghost Cafe"}
    assert apply(abroad, source="south").notes == []
    assert "Abroad" in names(db)


@pytest.mark.parametrize("runs", [[[OPENING], [CLOSING]], [[CLOSING, OPENING]]])
def test_an_old_change_does_not_bring_back_what_was_deleted(db, apply, runs):
    for bodies in runs:
        apply(*bodies)
    update([], db)
    again = apply(OPENING)
    assert (again.changed, "older than" in again.notes[0], "Ghost Cafe" in names(db)) == (False, True, False)


def test_a_new_way_goes_to_the_extract_that_has_its_nodes(db, apply, tmp_path):
    summary = apply("""<create><node id="700" version="1" lat="61" lon="25"/>
        <way id="7" version="1"><nd ref="1"/><nd ref="700"/><tag k="name" v="Zebra Lane"/></way></create>""")
    assert [bool(source.updated) for source in summary.info.sources] == [False, True]
    with Gazetteer(db) as gazetteer:
        (shape,) = gazetteer.geometries([all_places(db)["way/7"].id]).values()
    assert shape.bounds == (25, 60.001, 25, 61)
    ingest([], db, remove=["north"])
    assert names(db) == {one["tags"]["name"] for one in SOUTH}


def test_what_leaves_one_extract_stays_in_another(db, apply, tmp_path):
    ingest([write_extract(NORTH[:2], tmp_path / "corner.osm")], db)
    apply('<delete><node id="1" version="1"/><node id="2" version="2"/></delete>', source="north")
    assert {"North 1", "North 2"} & names(db) == {"North 1"}


def test_a_cut_without_tags_takes_no_name_from_another_extract(db, apply, tmp_path):
    """`osmium tags-filter --remove-tags` keeps the nodes of ways so, with their versions."""
    bare = dated([NORTH[0] | {"tags": {}}], tmp_path / "roads.osm.pbf", "2021-01-01")
    ingest([bare], db, add=True)
    assert "North 1" in names(db)
    apply('<delete><node id="1" version="1"/></delete>', source="roads")
    assert "North 1" in names(db)


@pytest.mark.parametrize("stamp", [' timestamp="2022-05-01T10:00:00Z"', ""])
def test_an_update_dates_its_source_so_that_an_older_cut_is_left_out(db, apply, tmp_path, stamp):
    date = apply(f"<create>{CAFE.format(stamp)}</create>").info.sources[1].replication.timestamp
    assert date == "2022-05-01T10:00:00Z" if stamp else date > "2025"
    older = dated(NORTH[1:], tmp_path / "north.osm.pbf", "2021-01-01")
    assert "left out" in ingest([older], db).notes[0]
    assert "Ghost Cafe" in names(db)
    assert sources(ingest([older], db, replace="north")) == ["south", "north"]
    assert names(db).isdisjoint({"Ghost Cafe", "North 1"})


def test_a_filtered_cut_at_the_same_path_replaces_nothing(db, tmp_path):
    before, filtered = names(db), dated(NORTH[:3], tmp_path / "north.osm.pbf", "2021-01-01")
    with pytest.raises(InputError, match=r"Give --replace north .* or --add"):
        ingest([filtered], db)
    assert sources(ingest([filtered], db, add=True)) == ["south", "north", "north-2"]
    assert names(db) == before


def test_a_renamed_newer_cut_needs_a_choice_unless_it_has_the_same_feed(db, tmp_path):
    renamed = str(
        dated(NORTH[1:], tmp_path / "north-2021.osm.pbf", "2021-01-01", "https://example.org/north")
    )
    refused = CliRunner().invoke(main, ["ingest", renamed, "--db", db])
    assert (refused.exit_code, "--replace north" in refused.output) == (1, True)
    assert CliRunner().invoke(main, ["ingest", renamed, "--db", db, "--replace", "north"]).exit_code == 0
    later = dated(NORTH[2:], tmp_path / "later.osm.pbf", "2022-01-01", "https://example.org/north")
    assert sources(ingest([later], db)) == ["south", "north"]
    assert names(db).isdisjoint({"North 1", "North 2"})


def test_regions_that_shared_a_path_have_their_own_names(make_db, tmp_path):
    db, path = make_db(), tmp_path / "extract.osm"
    ingest([write_extract(NORTH, path)], db)
    assert "added as extract-2" in ingest([write_extract(SOUTH, path)], db).notes[0]
    with pytest.raises(InputError, match="names several sources"):
        ingest([], db, remove=[str(path)])
    with pytest.raises(InputError, match="already called extract"):
        ingest([write_extract([node(900, 0, 0)], path)], db, name="extract")
    assert sources(ingest([path], db, name="sea", remove=["extract"])) == ["extract-2", "sea"]


def test_two_files_from_an_editor_do_not_mix_their_nodes(make_db, tmp_path):
    files = [write_extract([node(-1, lat, 8, name="Hut")], tmp_path / f"{lat}.osm") for lat in (50, 60)]
    with pytest.raises(InputError, match="same negative ids"):
        ingest(files, make_db())


@pytest.mark.parametrize("runs", [[[0], [1]], [[0, 1]]])
def test_what_leaves_an_extract_can_come_back_in_its_next_diff(db, tmp_path, runs):
    north_1 = '<node id="1" version="1" lat="60.001" lon="25"><tag k="name" v="North 1"/></node>'
    for number, action in enumerate(("delete", "create")):
        body = f'<osmChange version="0.6"><{action}>{north_1}</{action}></osmChange>'
        (tmp_path / f"{number}.osc").write_text(body)
    for numbers in runs:
        files = [tmp_path / f"{number}.osc" for number in numbers]
        update([Changes(files, "north", Replication("https://example.org/north", numbers[-1]))], db)
        assert ("North 1" in names(db)) == (numbers[-1] == 1)


def test_a_relation_in_common_with_a_distant_diff_does_not_date_an_extract(db, apply):
    route = """<relation id="1" version="{}" timestamp="{}-01-01T00:00:00Z">
        <member type="node" ref="1" role=""/><tag k="name" v="Long Trail"/></relation>"""
    abroad = '<node id="600" version="1" lat="10" lon="10"/>'
    apply(f"<create>{route.format(1, 2021)}</create>")
    summary = apply(f"<modify>{abroad}{route.format(2, 2025)}</modify>")
    assert summary.changed
    assert summary.info.sources[1].replication.timestamp == "2021-01-01T00:00:00Z"


def test_a_newer_cut_takes_the_name_that_it_is_given(db, tmp_path):
    newer = dated(NORTH[1:], tmp_path / "north.osm.pbf", "2021-01-01")
    assert sources(ingest([newer], db, name="lapland")) == ["south", "lapland"]


def test_an_extract_can_be_replaced_though_a_list_has_its_name(db, tmp_path):
    (tmp_path / "north.csv").write_text("name,lat,lon\nCamp,60,25\n")
    ingest([tmp_path / "north.csv"], db)
    cut = dated(NORTH[:3], tmp_path / "cut.osm.pbf", "2021-01-01")
    assert sources(ingest([cut], db, replace="north")) == ["south", "north-2", "north"]
    assert {"Camp", "North 9"} & names(db) == {"Camp"}


def test_a_new_turn_restriction_is_not_said_to_be_outside(apply):
    turn = '<relation id="1"><member type="node" ref="1" role="via"/><tag k="type" v="restriction"/>'
    assert apply(f"{OPENING}<create>{turn}</relation></create>").notes == []
