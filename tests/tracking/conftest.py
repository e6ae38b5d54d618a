import pytest

from tests import studio


@pytest.fixture(scope="session")
def throw(tmp_path_factory):
    """A spinning bird leaves a slingshot, among a score, a trail, clouds, a pointer and two idle twins."""
    path = tmp_path_factory.mktemp("throw") / "throw.mp4"
    return studio.film(studio.projectile(), path, sprite=1.4, clouds=True, cursor=True, twins=2)


@pytest.fixture
def film(tmp_path):
    return lambda scene, seed=None, **filming: studio.film(scene, tmp_path / "clip.mp4", seed, **filming)
