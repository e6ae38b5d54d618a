"""A motion that obeys no law gets none that is called good."""

import numpy as np
import pytest

import trackfit
from tests.fitting.games import Play
from tests.fitting.lawless import LAWLESS
from tests.fitting.paths import told


@pytest.mark.parametrize("name", LAWLESS)
def test_it_is_doubted_with_a_reason(name):
    body = trackfit.fit(Play(LAWLESS[name](np.random.default_rng(0)), None, {}).tracks(noise=0.005))[0]
    assert body.verdict != "good", told(body)
    assert body.reasons
