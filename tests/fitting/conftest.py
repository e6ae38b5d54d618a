import pytest

from trackfit.physics.component import Component

pytest.register_assert_rewrite("tests.fitting.paths")


@pytest.fixture
def own_components(monkeypatch):
    """Components that the test defines are forgotten after it, so that no other search tries them."""
    monkeypatch.setattr(Component, "known", dict(Component.known))
