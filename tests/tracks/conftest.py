import pytest

import trackfit


@pytest.fixture
def read(tmp_path):
    """Read text or bytes as a file."""

    def read(content, name="table.csv", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return trackfit.read(tmp_path / name, **options)

    return read
