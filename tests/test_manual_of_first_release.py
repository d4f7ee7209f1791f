"""What the manual of 0.1.0 shows still exists, but for the changelog's upgrade steps.

Never edit these lists.
"""

import inspect
from pkgutil import resolve_name

import pytest

from geolinker import Linker
from geolinker.web.app import create_app
from geolinker.web.settings import Settings
from geolinker.web.store.database import open_projects
from tests.test_docs import commands
from tests.worlds import node

# Each name, with the keyword arguments that the manual gives it.
NAMES = {
    "geolinker:Candidate": "",
    "geolinker:Cluster": "names",
    "geolinker:Document": "text clusters",
    "geolinker:GeolinkerError": "",
    "geolinker:Link": "",
    "geolinker:Linker": "fallback",
    "geolinker:Linker.link": "near within",
    "geolinker:Linker.link_all": "near within candidates",
    "geolinker:Linker.link_name": "near within type",
    "geolinker:Linker.link_text": "near within",
    "geolinker:Linker.search": "near within limit",
    "geolinker:Mention": "",
    "geolinker:link_frame": "within_columns type_column lat_column lon_column group_by near within",
    "geolinker:link_spacy": "labels",
    "geolinker:read_documents": "on_error",
    "geolinker:write_documents": "",
    "geolinker.agreement.annotators:agree": "",
    "geolinker.agreement.coreference:score_coreference": "",
    "geolinker.agreement.system:score_system": "",
    "geolinker.batch.options:Columns": "group_by",
    "geolinker.batch.options:LinkOptions": "within",
    "geolinker.batch.run:link_files": "columns on_error jobs",
    "geolinker.documents.reading:read_documents": "",
    "geolinker.errors:ServiceError": "",
    "geolinker.events.formats.reading:read_corpus": "",
    "geolinker.events.resolvers.base:resolve": "",
    "geolinker.events.resolvers.catalogue:load_resolver": "",
    "geolinker.ingest.download.diffs:fetch_and_update": "",
    "geolinker.ingest.pipeline:ingest": "",
    "geolinker.ingest.update:Changes": "",
    "geolinker.ingest.update:update": "",
    "geolinker.linking.fallback:WikidataFallback": "interactive",
    "geolinker.mentions.finder:MentionFinder.complete": "",
    "geolinker.web.app:create_app": "",
    "geolinker.web.settings:Settings": "public_url",
    "geolinker.web.store.database:open_projects": "",
}
OPTIONS = {
    "accounts add": "--admin --projects",
    "accounts list": "--json --projects",
    "accounts password": "--projects",
    "accounts remove": "--projects",
    "accounts revoke": "--projects",
    "accounts token": "--projects --reconcile",
    "agree": "--bootstrap --db --groups --json --markdown --pair-by --report",
    "convert": "--format --per --to -o",
    "events annotate": "--annotators --projects",
    "events articles": "-o",
    "events convert": "--close --split -o",
    "events cross-validate": (
        "--context --db --encoder --epochs --folds --json --learning-rate --resolver --seeds"
    ),
    "events from-brat": "-o",
    "events label": "--annotators --json --rule -o",
    "events mentions": "--json --model -o",
    "events predict": "--close --db --model --resolver --split -o",
    "events score": "--json --split",
    "events stats": "--json",
    "events storylines": "--category --json --max-size --min-size --model --test --train -o",
    "events timeline": "--db --model --resolver --split -o",
    "events to-brat": "-o",
    "events train": "--context --db --encoder --epochs --learning-rate --resolver -o",
    "events train-mentions": "-o",
    "events votes": "--projects -o",
    "info": "--db --json",
    "ingest": "--db --json --remove",
    "link": (
        "--candidates --column --db --encoding --fallback --format --group-by --jobs --json "
        "--lang --lat-column --lon-column --model --near --per --relink --scheduler --sheet "
        "--tagger --type-column --within --within-column -o"
    ),
    "mentions": "--db --json --lang --tagger -o",
    "score": "--bootstrap --db --groups --json --markdown --pair-by --report",
    "search": "--db --json --model --near --type --within",
    "serve": "--db --host --model --port --projects --tile-credit --tiles --url",
    "stats": "--json --markdown",
    "train": "--db --model -o",
    "update": "--db --json --reindex",
}
ROUTES = {
    "GET": (
        "/api/around /api/basemap /api/health /api/place /api/projects/1/export /api/search /docs /events"
        " /openapi.json /reconcile /reconcile/key/KEY"
    ),
    "POST": "/api/export /api/link /api/places /reconcile /reconcile/key/KEY",
}


@pytest.mark.parametrize(("name", "keywords"), NAMES.items(), ids=NAMES)
def test_a_name_imports_and_takes_its_keywords(name, keywords):
    function = resolve_name(name)
    for keyword in keywords.split():
        assert keyword in inspect.signature(function).parameters


def test_the_commands_have_their_options():
    today = {
        (" ".join(path), name)
        for path, command in commands()
        for option in command.params
        for name in option.opts
    }
    shown = {(command, option) for command, options in OPTIONS.items() for option in options.split()}
    assert shown - today == set()


def test_the_server_has_its_routes(make_gazetteer, tmp_path):
    db = make_gazetteer([node(1, 47.0, 9.0, name="Aldern", place="town")])
    with Linker(db) as linker, open_projects(str(tmp_path / "projects.db")) as projects:
        routes = create_app(linker, projects, Settings()).url_map.bind("localhost")
    shown = [(path, method) for method, paths in ROUTES.items() for path in paths.split()]
    assert [route for route in shown if not routes.test(*route)] == []
