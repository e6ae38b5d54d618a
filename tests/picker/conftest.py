import shutil
from pathlib import Path

import pytest

from tests.picker.user import User
from trackfit.picker import serving


@pytest.fixture
def video(samples, tmp_path):
    return Path(shutil.copy(samples / "orbit.mp4", tmp_path))


@pytest.fixture
def address(video):
    with serving(video, video.parent / "results") as address:
        yield address


@pytest.fixture
def user(page, address):
    return User(page, address)
