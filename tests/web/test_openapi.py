import subprocess
import sys

# A request can fit the schema and still be wrong, as with an offset past its text. Only those get 422.
CONFIG = """
[checks]
positive_data_acceptance.expected-statuses = ["2xx", "404", "422"]
"""


def test_schemathesis_finds_nothing(server, tmp_path):
    (tmp_path / "schemathesis.toml").write_text(CONFIG)
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{server}/openapi.json", "--checks=all"]
    options = ["--max-examples=25", "--seed=1", "--generation-database=none", "--no-color"]
    result = subprocess.run([*command, *options], cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    assert "Tested: 8" in result.stdout
