import pytest
from click.testing import CliRunner

from trackfit.cli import cli


@pytest.fixture
def trackfit(tmp_path, monkeypatch):
    """Run the command in an empty folder, and check its exit status."""
    monkeypatch.chdir(tmp_path)

    def run(*words, status=0):
        done = CliRunner().invoke(cli, list(map(str, words)), prog_name="trackfit", catch_exceptions=False)
        assert done.exit_code == status, done.output
        return done

    return run
