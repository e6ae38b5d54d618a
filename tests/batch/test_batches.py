"""Many inputs at once, in processes and on a real Dask cluster."""

import csv
import gc
import json
import os
import socket
from concurrent.futures.process import BrokenProcessPool
from pathlib import Path

import pytest
from click.testing import CliRunner
from matplotlib.figure import Figure

from tests.reporting import made_up
from tests.tracks.tables import write_throw
from trackfit import InputError, UsageError
from trackfit.batch import executors, worker
from trackfit.batch.inputs import find_inputs, folder_names, labels
from trackfit.batch.runner import run_batch
from trackfit.batch.summary import write_summary
from trackfit.batch.worker import work
from trackfit.cli import cli
from trackfit.pipeline import Job


def summary(folder):
    with (folder / "summary.csv").open(encoding="utf-8", newline="") as file:
        return {row["input"]: row for row in csv.DictReader(file)}


@pytest.fixture(scope="module")
def batch(tmp_path_factory):
    """Two good files of one name, and a bad one."""
    root = tmp_path_factory.mktemp("batch")
    write_throw(root / "earth/throw.csv", name="=<b>ball")
    write_throw(root / "moon/throw.csv", g=1.62)
    (root / "moon/bad.csv").write_text("nothing")
    words = ["fit", str(root / "earth"), str(root / "moon"), "-o", str(root / "out")]
    return root, words, CliRunner().invoke(cli, words, catch_exceptions=False)


def test_a_bad_file_is_listed_and_does_not_stop_the_others(batch):
    root, _, done = batch
    rows = summary(root / "out")
    assert done.exit_code == 1 and "bad.csv failed" in done.stderr
    assert rows["bad.csv"]["status"] == "failed" and "no rows of numbers" in rows["bad.csv"]["reason"]
    for name, g in (("earth/throw.csv", 9.81), ("moon/throw.csv", 1.62)):
        assert float(rows[name]["gravity.accel"]) == pytest.approx(g, abs=0.02)
        assert (root / "out" / rows[name]["folder"] / "report.html").is_file()
    assert rows["earth/throw.csv"]["object"] == "'=<b>ball"
    for name in ("summary.csv", "index.html"):
        assert str(root) not in (root / "out" / name).read_text(encoding="utf-8")


def test_running_again_skips_and_gives_the_same_summary(batch):
    root, words, _ = batch
    before, drawn = summary(root / "out"), (root / "out/moon_throw/report.html").stat().st_mtime_ns
    assert "1 failed, 2 unchanged" in CliRunner().invoke(cli, words).stdout
    assert (summary(root / "out"), (root / "out/moon_throw/report.html").stat().st_mtime_ns) == (before, drawn)


def test_a_batch_and_a_single_fit_never_share_a_folder(batch):
    root, words, _ = batch
    single = CliRunner().invoke(cli, ["fit", str(root / "moon/throw.csv"), "-o", str(root / "out")])
    several = CliRunner().invoke(cli, [*words[:-1], str(root / "out/moon_throw")])
    assert "holds a batch" in " ".join(single.stderr.split()) and "holds a fit" in " ".join(several.stderr.split())
    assert (root / "out/index.html").is_file() and (root / "out/moon_throw/report.html").is_file()


def test_the_index_leads_to_the_reports(batch, page):
    page.goto((batch[0] / "out/index.html").as_uri())
    assert "=<b>ball" in page.inner_text("body") and "no rows of numbers" in page.inner_text("body")
    page.get_by_role("link", name="moon/throw.csv").first.click()
    assert page.url.endswith("moon_throw/report.html") and not page.errors


def test_what_counts_as_changed(tmp_path):
    def status(**fitting):
        return work(Job("fit", (tmp_path / "a.csv",), tmp_path / "out", fitting=fitting), "a.csv").status

    write_throw(tmp_path / "a.csv")
    assert [status(), status()] == ["done", "unchanged"]
    write_throw(tmp_path / "a.csv", g=5)
    assert [status(), status(model="gravity")] == ["done", "done"]
    (tmp_path / "out/report.html").unlink()
    assert [status(model="gravity"), status(model="gravity")] == ["done", "unchanged"]


def test_json_without_a_folder(batch):
    bad, good = json.loads(CliRunner().invoke(cli, ["fit", str(batch[0] / "moon"), "--json", "-j1"]).stdout)
    assert (bad["input"], bad["fit"], good["error"]) == ("bad.csv", None, None)
    assert good["fit"]["objects"][0]["terms"][0]["kind"] == "gravity"


def test_a_wrong_option_is_one_wrong_call(batch):
    with pytest.raises(UsageError, match="--time"):
        run_batch(Job("fit", find_inputs("fit", [batch[0] / "moon"]), reading={"time": "soon"}), jobs=1)


def test_names_never_clash():
    paths = ["x/a/clip.mp4", "x/b/clip.mp4", "x/a/Run.mov", "x/a/run.mp4", "index.html.mp4", "?.mp4", "!.mp4"]
    assert folder_names(labels([*map(Path, paths)])) == [
        *("a_clip", "b_clip", "Run_mov", "run_mp4", "index.html_2", "unnamed_mp4", "unnamed_mp4_2")
    ]


def test_folders_give_their_own_kind_in_counting_order(tmp_path):
    for name in ("c10.mp4", "c9.MOV", "._c9.MOV", "notes.txt", "c9.MOV.trackfit.toml"):
        (tmp_path / name).touch()
    assert [path.name for path in find_inputs("run", [tmp_path, tmp_path / "c10.mp4"])] == ["c9.MOV", "c10.mp4"]


def test_a_crash_takes_only_its_own_job():
    with executors.Processes(1) as pool:
        crash, after = pool.submit(os._exit, 1), pool.submit(abs, -2)
        assert after.result() == 2 and isinstance(crash.exception(), BrokenProcessPool)


def test_a_real_cluster_gives_the_same_summary(batch, tmp_path, monkeypatch):
    distributed = pytest.importorskip("distributed", reason="Dask comes with the cluster extra")
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "local_directory": str(tmp_path / "dask")}
    with distributed.LocalCluster(n_workers=1, threads_per_worker=2, **local) as cluster:
        monkeypatch.chdir(batch[0])
        words = ["fit", "earth", "moon", "-o", "far", "--cluster", cluster.scheduler_address]
        assert "2 done, 1 failed" in CliRunner().invoke(cli, words, catch_exceptions=False).stdout
    assert summary(batch[0] / "far") == summary(batch[0] / "out")


def test_no_scheduler(monkeypatch):
    pytest.importorskip("distributed", reason="Dask comes with the cluster extra")
    monkeypatch.setattr(executors, "CLUSTER_PATIENCE_S", 0.3)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        with pytest.raises(InputError, match="No Dask scheduler"), executors.cluster_executor(address):
            pass


def test_an_input_that_now_fails_has_its_earlier_report_set_aside(tmp_path):
    inputs = tuple(tmp_path / name for name in ("a.csv", "b.csv"))
    for path in inputs:
        write_throw(path)
    job = Job("fit", inputs, tmp_path / "out")
    run_batch(job, jobs=1)
    inputs[0].write_text("nothing")
    assert [outcome.status for outcome in run_batch(job, jobs=1)] == ["failed", "unchanged"]
    assert not (tmp_path / "out/a").exists() and (tmp_path / "out/a.earlier/report.html").is_file()


@pytest.fixture
def mixed(tmp_path, monkeypatch):
    """The summary of a collision, a doubtful orbit and a scribble."""
    results = {
        "pucks": made_up.collision(),
        "orbit": made_up.changed(made_up.orbit(), verdict="doubtful", reasons=("The track is rough.",)),
        "fly": made_up.changed(made_up.unexplained(), law="gravity"),
    }
    monkeypatch.setattr(worker, "execute", lambda job, _: results[job.inputs[0].stem])
    write_summary([work(Job("fit", (Path(name),)), name) for name in results], tmp_path, ())
    return tmp_path


def test_an_unexplained_track_is_given_no_law(mixed):
    assert (summary(mixed)["fly"]["verdict"], summary(mixed)["fly"]["law"]) == ("unexplained", "")


def test_the_index_words_things_as_the_reports_do_and_fits_a_phone(mixed, page):
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto((mixed / "index.html").as_uri())
    text = page.inner_text("body")
    assert (
        "The track is rough." in text and "Not certain: perhaps spring in a field" in text and "Pull: strength" in text
    )
    assert page.get_by_text("heavy", exact=True).evaluate("name => name.getClientRects().length") == 1
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_a_mass_ratio_is_not_compared_with_its_inverse(mixed, page):
    page.goto((mixed / "index.html").as_uri())
    ratios = page.locator("table", has_text="mass ratio, heavier over lighter").inner_text()
    assert "10.00" in ratios and "0.1" not in ratios and "median" not in ratios


def test_a_job_leaves_no_figures_in_memory(tmp_path):
    def figures():
        return sum(type(one) is Figure for one in gc.get_objects())

    write_throw(tmp_path / "throw.csv")
    gc.collect()
    before = figures()
    assert work(Job("fit", (tmp_path / "throw.csv",), tmp_path / "out"), "throw").status == "done"
    assert figures() <= before
