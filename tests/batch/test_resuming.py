import resource
import subprocess
import sys
import time

import pytest

from geolinker.batch import table_job
from geolinker.batch.options import Columns, LinkOptions
from geolinker.batch.run import link_files
from geolinker.batch.table_job import CHUNK_ROWS
from geolinker.errors import GazetteerError, GeolinkerError
from tests.worlds import build_gazetteer, node

PLACE = Columns("place")


def interrupt(source, output, options, **how):
    def stop(summary):
        if summary.done >= 3000:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        link_files([source], output, options, on_progress=stop, **how)
    assert not output.exists()


def resume(source, output, options, **how):
    """How much was taken over, having checked the result against an unbroken run."""
    summary = link_files([source], output, options, **how)
    unbroken = output.parent / "unbroken" / output.name
    assert link_files([source], unbroken, options, **how).tags == summary.tags
    assert output.read_bytes() == unbroken.read_bytes()
    assert not list(output.parent.glob(".*"))
    return summary.resumed


def command(db, source, output):
    program = "from geolinker.cli import main; main()"
    return [sys.executable, "-Pc", program, "link", source, "--db", db, "-o", output, "--column", "place"]


@pytest.mark.parametrize(
    ("name", "columns"),
    [
        ("out.csv", PLACE),
        ("out.jsonl.gz", PLACE),
        ("out.xlsx", PLACE),
        ("out.csv", Columns("place", group_by="trip")),
    ],
)
def test_an_interrupted_table_resumes_to_the_same_bytes(db, many_rows, tmp_path, name, columns):
    interrupt(many_rows, tmp_path / name, LinkOptions(db), columns=columns)
    assert resume(many_rows, tmp_path / name, LinkOptions(db), columns=columns) >= 3000


def test_resumed_documents_report_their_errors_again(db, tmp_path):
    source, errors = tmp_path / "in.jsonl", []
    source.write_text("oops\n" + '{"id": "d", "clusters": [{"id": "c", "names": ["Vaduz"]}]}\n' * 4000)
    interrupt(source, tmp_path / "out.jsonl", LinkOptions(db), on_error=errors.append)
    assert resume(source, tmp_path / "out.jsonl", LinkOptions(db), on_error=errors.append) >= 3000
    assert len(errors) == 3


@pytest.mark.parametrize(
    ("change", "resumed"),
    [
        (lambda text: text.replace("01500,Vaduz", "01500,Adler"), 1000),
        (lambda text: text.replace("id,", "no,"), 0),
        (lambda text: text[: text.index("02000,")], 2000),
    ],
)
def test_changed_input_is_linked_again(db, many_rows, tmp_path, change, resumed):
    interrupt(many_rows, tmp_path / "out.csv", LinkOptions(db), columns=PLACE)
    many_rows.write_text(change(many_rows.read_text()))
    assert resume(many_rows, tmp_path / "out.csv", LinkOptions(db), columns=PLACE) == resumed


def test_changed_options_start_afresh(db, many_rows, tmp_path):
    interrupt(many_rows, tmp_path / "out.csv", LinkOptions(db), columns=PLACE)
    assert resume(many_rows, tmp_path / "out.csv", LinkOptions(db, within="NA"), columns=PLACE) == 0


def test_two_generations_of_a_gazetteer_are_never_mixed(world, make_gazetteer, many_rows, tmp_path):
    options = LinkOptions(make_gazetteer(world))

    def ingest_midway(summary):
        if summary.done == 2000:
            build_gazetteer([node(99, 47.3, 9.3, name="Atlantis", place="city")], options.db)

    with pytest.raises(GazetteerError, match="changed during the run"):
        link_files([many_rows], tmp_path / "out.csv", options, columns=PLACE, on_progress=ingest_midway)
    assert resume(many_rows, tmp_path / "out.csv", options, columns=PLACE) == 0


@pytest.mark.parametrize("name", ["parts", "journal"])
@pytest.mark.parametrize("damage", [lambda content: content[:-9], lambda content: content[:-9] + b"\0" * 30])
def test_a_torn_write_is_done_again(db, many_rows, tmp_path, name, damage):
    interrupt(many_rows, tmp_path / "out.csv", LinkOptions(db), columns=PLACE)
    [torn] = tmp_path.glob(f".*/{name}")
    torn.write_bytes(damage(torn.read_bytes()))
    assert resume(many_rows, tmp_path / "out.csv", LinkOptions(db), columns=PLACE) == 2000


def test_a_second_run_on_one_output_is_refused(db, many_rows, tmp_path):
    def start_another(summary):
        with pytest.raises(GeolinkerError, match="another run is writing it"):
            link_files([many_rows], tmp_path / "out.csv", LinkOptions(db), columns=PLACE)

    summary = link_files(
        [many_rows], tmp_path / "out.csv", LinkOptions(db), columns=PLACE, on_progress=start_another
    )
    assert summary.done == 6500


def test_a_killed_process_resumes(db, many_rows, tmp_path, monkeypatch):
    monkeypatch.setattr(table_job, "CHUNK_ROWS", CHUNK_ROWS)  # as in the other process
    header, _, rows = many_rows.read_text().partition("\n")
    many_rows.write_text(f"{header}\n{rows * 8}")
    with subprocess.Popen(command(db, many_rows, tmp_path / "out.csv")) as process:
        while process.poll() is None and not any(
            b"\n" in j.read_bytes() for j in tmp_path.glob(".*/journal")
        ):
            time.sleep(0.01)
        process.kill()
    assert resume(many_rows, tmp_path / "out.csv", LinkOptions(db), columns=PLACE) > 0


@pytest.mark.parametrize("name", ["out.csv", "out.xlsx", "out.geojson", "out.gpkg"])
def test_a_write_that_runs_out_of_room_keeps_the_old_output(db, many_rows, tmp_path, name):
    many_rows.write_text("place,note\n" + f"Vaduz,{'x' * 2000}\n" * 500)
    output = tmp_path / name
    output.write_text("earlier")
    result = subprocess.run(
        command(db, many_rows, output),
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (600_000, 600_000)),
    )
    [message] = result.stderr.splitlines()
    assert (result.returncode, output.read_text()) == (1, "earlier")
    assert message.startswith("Error: ")
    assert name in message
