"""The movement card, pooled laws, the next step, and the tables that go with them."""

import re
import shlex
from dataclasses import replace

import numpy as np
import pytest

import trackfit
from tests.reporting import made_up
from tests.simulation import games
from trackfit.fitting.result import Advice, Clock, Rival
from trackfit.physics.measured import Measured
from trackfit.reporting import summary
from trackfit.reporting.advice import next_command
from trackfit.reporting.card import card
from trackfit.reporting.tables import tables


def rows_of(table):
    return {row[0]: row[1:] for row in table.rows}


def titled(result, title, place=0):
    return next(table for table in tables(result[place], result) if table.title == title)


def test_the_card_gives_the_sources_own_numbers():
    """1.1 pixels a tick² at 60 ticks a second, three times enlarged, filmed at 48 pixels a metre."""
    gravity = Measured(1.1 * 3600 * 3 / 48, 0.5, "m/s²")
    found = {"gravity_rising": gravity, "jump_speed": Measured(30, 0.1, "m/s"), "jump_height": Measured(2, 0.01, "m")}
    result = made_up.changed(made_up.taps(), quantities=found | {"time_to_apex": Measured(0.25, 0.001, "s")})
    tracks = replace(result.tracks, game_pixel=3, pixel_size=1 / 48)
    rows = rows_of(card(result[0], replace(tracks[0], height=1.0), replace(result, tracks=tracks)))
    assert rows["Gravity, rising"][1] == "1.100 ± 0.002 game px/tick²"
    assert rows["Time to the top"] == ("0.2500 ± 0.0010 s", "15.00 ± 0.06 ticks", "")
    assert rows["Jump height"][1:] == ("32.00 ± 0.16 game px", "2.00 ± 0.06 heights")


def test_a_card_with_no_tick_and_no_height_has_one_column():
    found = {"top_speed": Measured(4, 0.1, "m/s"), "run_accel": Measured(9, 0.1, "m/s²")}
    result = replace(made_up.changed(made_up.taps(), quantities=found), clock=Clock())
    assert card(result[0], result.tracks[0], result).head == ("Quantity", "Per second")


def test_the_card_heads_the_text_and_the_page(tmp_path):
    result = games.fitted("platformer")
    lines = summary(result).splitlines()
    assert lines[1].startswith("  Jump height") and summary(result).count("1500") <= 2
    html = trackfit.report(result, tmp_path).read_text(encoding="utf-8")
    assert html.index("Movement card") < html.index("Verdict")
    assert "Movement card" not in trackfit.report(made_up.drop(), tmp_path).read_text(encoding="utf-8")


def throws(*gravities):
    t = np.arange(60) / 60
    return made_up.result(
        *(
            made_up.body(
                f"ball{n}",
                t,
                n + t - 0.5j * g * t**2,
                1 - 1j * g * t,
                [replace(made_up.GRAVITY, parameters={"accel": Measured(g, 0.02, "m/s²"), "direction": made_up.DOWN})],
            )
            for n, g in enumerate(gravities)
        )
    )


def test_bodies_that_share_a_law_get_one_block():
    text = summary(throws(*[9.80, 9.82] * 8, 1.62))
    assert text.count("Verdict") == 2
    assert "16 objects: Gravity\n  Gravity is 9.810 ± 0.005 m/s²" in text and "Gravity is 1.62 ± 0.02" in text
    assert "It starts at (16, " in text


def test_pooling_does_not_average_away_the_rulers_error():
    result = throws(*[9.80, 9.82] * 8)
    assert "9.81 ± 0.02" in summary(replace(result, tracks=replace(result.tracks, scale_error=0.002)))


def test_each_objects_picture_is_shown_and_kept(tmp_path):
    result = made_up.collision()
    objects = [replace(track, picture=np.full((6, 8, 3), 99 * n, np.uint8)) for n, track in enumerate(result.tracks)]
    trackfit.report(replace(result, tracks=replace(result.tracks, objects=tuple(objects))), tmp_path)
    back = trackfit.load(tmp_path)
    assert [track.picture.max() for track in back.tracks] == [0, 99]
    assert trackfit.report(back, tmp_path).read_text(encoding="utf-8").count('class="portrait"') == 2


def test_a_rival_that_wins_is_said_to():
    result = made_up.changed(made_up.orbit(), rivals=(Rival("gravity", -210_000.0, 0.01), Rival("spring", 3.0, 1.0)))
    assert [row[2] for row in titled(result, "Rival laws").rows] == [
        "the law that was given",
        "fits far better, by 210000",
        "fits about as well",
    ]


def test_the_sums_over_a_pair_are_told_once_and_as_the_pairs():
    result = made_up.collision()
    sums = {"energy_before": Measured(60.5, 0.1, "m²/s²")}
    bodies = (
        replace(b, events=(replace(b.events[0], parameters={**b.events[0].parameters, **sums}),))
        for b in result.objects
    )
    result = replace(result, objects=tuple(bodies))
    own, both = titled(result, "Events").rows
    assert "energy" not in own[2] and both[1:] == ("Both together: light and heavy", "energy before 60.50 ± 0.10 J/kg")
    assert "energy" not in str(titled(result, "Events", 1).rows)


@pytest.mark.parametrize("size", [1e-6, 1, 1e4])
def test_no_sentence_has_a_raw_exponent(size):
    pull = made_up.central((5e3 * size, 5e3 * size), (-0.91, 0.02), "unit^1.91/s²")
    text = summary(made_up.changed(made_up.orbit(), terms=(pull,), rms=110 * size))
    assert not re.search(r"\de[+-]\d|\^", text)


def test_the_terminal_keeps_only_the_notes_that_bear_on_the_result():
    assert len(summary(made_up.bounce()).splitlines()) == 4
    assert summary(made_up.orbit()).endswith("24 repeated frames were left out.")


def scribble(ticks=400):
    steps = np.random.default_rng(3).normal(size=(ticks + 40, 2)) @ [1, 1j]
    return 1.5 * np.cumsum(np.convolve(np.convolve(steps, np.hanning(15), "valid"), np.ones(3) / 3, "valid"))[:ticks]


def test_an_unexplained_track_gives_one_miss_what_was_seen_and_a_next_step():
    t = np.arange(500) * games.TICK
    text = summary(
        trackfit.fit(games.tracks_of(200 * np.sin(4 * t) + 30j * np.sin(8 * t)), "gravity"),
        "trackfit fit 'my a.csv' --model gravity",
    )
    assert "It swings to and fro about every 1.57 s." in text
    assert "Next: Let trackfit search for the law.\n    trackfit fit 'my a.csv'\n" in text
    assert len(set(re.findall(r"(?:by|within) ([\d.]+) px", text))) <= 1


def test_a_jump_in_the_track_is_timed():
    path = scribble()
    path[192:] += 900
    advice = trackfit.fit(games.tracks_of(path), "gravity")[0].advice
    assert advice.seen == "The track jumps at 3.20 s."


def test_the_part_that_is_explained_gives_its_law_and_the_command_for_it():
    throw = games.flown(lambda *_: -600j, 0j, 300 + 450j, 90)
    tracks = games.tracks_of(np.append(throw, throw[-1] + scribble() - scribble()[0]))
    result = trackfit.fit(tracks)
    assert result[0].verdict != "good" and re.search(r"Gravity is (599|600)", summary(result))
    *_, option, times = shlex.split(next_command(result[0].advice, "trackfit fit a.csv"))
    start, end = map(float, times.split(":"))
    assert option == "--time" and start < 0.1 and 1.3 < end < 1.7


def test_a_good_law_needs_no_advice():
    assert games.fitted("bob")[0].advice is None


@pytest.mark.parametrize(
    ("advice", "command"),
    [
        (Advice("", "", {"time": "1:2", "frames": None}), "trackfit run 'a b.mp4' --scale 3 --time 1:2 -o retry"),
        (Advice("", "", {"together": ""}), "trackfit run 'a b.mp4' --frames 3:9 --scale 3 --together -o retry"),
        (Advice("", "", picks=True), "trackfit pick 'a b.mp4'"),
        (Advice("", ""), ""),
    ],
)
def test_the_next_command_keeps_the_other_options_and_the_earlier_result(advice, command):
    assert next_command(advice, "trackfit run 'a b.mp4' --frames 3:9 --scale 3 -o results") == command
