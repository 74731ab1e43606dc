"""Interrupted, resumed and shared runs of `claimgraph parse`."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from safetensors.numpy import load_file, save_file

from claimgraph.checkpoints.bundles import COMPACT_FILE
from claimgraph.checkpoints.compact import compact
from claimgraph.checkpoints.folders import find_checkpoint, model_digest
from support import ROOT, run_python, sample_graphs

FROZEN = ROOT / "tests" / "frozen"
RELEASED_SMALL = "39bb58b65380fd0e52293c1078c681dd1bba4cc542490924d334af9a01ee578c"  # as the first release wrote it
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and limits")


class Job:
    def __init__(self, folder, cli):
        self.cli, self.model = cli, shutil.copytree(FROZEN / "parser-v1", folder / "model")
        self.input, self.output = folder / "essays.jsonl", folder / "out" / "graphs.jsonl"
        self.partial = folder / "out" / "graphs.jsonl.partial"
        rows = [json.dumps({"text": f"{essay['text']} Copy {n}."}) for n in range(6) for essay in sample_graphs()]
        self.input.write_text("\n".join(rows) + "\n")
        self.arguments = ["parse", self.input, "--model", self.model, "-o", self.output]
        self.expected = cli(*self.arguments[:-2], "--format", "jsonl", "--threads", 1).out

    def start(self, **options):
        command = [sys.executable, "-m", "claimgraph", *self.arguments]
        return subprocess.Popen(command, stderr=subprocess.PIPE, text=True, **options)

    def paused(self):
        """Its last essay is on standard input, so it cannot finish before that is closed, however late it is paused."""
        self.arguments += ["-", "--threads", "2"]
        self.expected += self.cli("parse", "--model", self.model, "--format", "jsonl").out
        # A shell's background job ignores SIGINT, and so would its children.
        process = self.start(stdin=subprocess.PIPE, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
        while not (self.partial.exists() and self.partial.stat().st_size):
            assert process.poll() is None
            time.sleep(0.002)
        process.send_signal(signal.SIGSTOP)
        return process

    def killed(self):
        with self.paused() as process:
            process.kill()

    def assert_resumes(self):
        assert not self.output.exists()
        result = self.cli(*self.arguments, "--resume")
        assert result.code == 0 and "Resuming after" in result.err
        self.assert_whole()

    def assert_whole(self):
        assert self.output.read_text(encoding="utf-8") == self.expected
        assert list(self.output.parent.iterdir()) == [self.output]


@pytest.fixture
def job(tmp_path, cli):
    return Job(tmp_path, cli)


@posix_only
def test_a_running_job_is_locked_and_a_killed_one_resumes(job):
    with job.paused() as process:
        second = job.cli(*job.arguments, "--resume")
        process.kill()
    assert second.code == 1 and "another process is writing" in second.err
    again = job.cli(*job.arguments)
    assert again.code == 2 and "Add --resume" in again.err
    job.assert_resumes()


@posix_only
def test_ctrl_c_says_how_to_resume(job):
    with job.paused() as process:
        process.send_signal(signal.SIGINT)
        process.send_signal(signal.SIGCONT)
        _, message = process.communicate()
    assert process.returncode == 130 and "--resume" in message and "Traceback" not in message
    job.assert_resumes()


@posix_only
def test_a_full_disk_leaves_a_cut_line_that_is_written_again(job):
    import resource

    with job.start(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (30_001, 30_001))) as process:
        message = process.stderr.read()
    assert process.returncode == 1 and "--resume" in message and "Traceback" not in message
    assert job.partial.stat().st_size == 30_001
    job.assert_resumes()


@posix_only
def test_resuming_is_refused_after_a_change_and_loses_nothing(job):
    job.killed()
    kept = job.partial.read_bytes()
    for path, old, new, what in [
        (job.input, b"Copy 5", b"Copy 7", "input"),
        (job.model / "config.json", b'"dropout": 0.1', b'"dropout": 0.2', "model"),
    ]:
        original = path.read_bytes()
        path.write_bytes(original.replace(old, new))
        result = job.cli(*job.arguments, "--resume")
        assert result.code == 1 and f"the {what} has changed" in result.err
        path.write_bytes(original)
    assert job.partial.read_bytes() == kept
    job.assert_resumes()


@posix_only
def test_a_job_resumes_into_any_format(job):
    job.killed()
    assert job.cli(*job.arguments, "--resume", "--format", "json").code == 0
    assert json.loads(job.output.read_bytes()) == list(map(json.loads, job.expected.splitlines()))


def test_a_closed_pipe_ends_quietly(job):
    job.arguments[-2:] = ["--format", "jsonl"]
    with job.start(stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert process.stderr.read() == ""


def test_two_processes_under_accelerate_give_a_single_runs_result(job):
    launch = ["-m", "accelerate.commands.launch", "--multi_gpu", "--num_processes", 2, "--main_process_port", 0]
    result = run_python(*launch, "-m", "claimgraph", *job.arguments, GLOO_SOCKET_IFNAME="lo")
    assert "-of-2 is complete" in result.stderr
    job.assert_whole()


def test_only_the_last_process_writes_and_fails_for_bad_rows(job, monkeypatch):
    job.input.write_text(job.input.read_text() + "no JSON\n")
    monkeypatch.setenv("WORLD_SIZE", "2")
    monkeypatch.setenv("RANK", "1")
    assert job.cli(*job.arguments).code == 0 and not job.output.exists()
    with monkeypatch.context() as alone:
        alone.delenv("WORLD_SIZE")
        alone.delenv("RANK")
        assert "another number of processes" in job.cli(*job.arguments, "--resume").err
    monkeypatch.setenv("RANK", "0")
    last = job.cli(*job.arguments)
    assert last.code == 1 and "line 109" in last.err and "1 of 109 inputs" in last.err
    job.assert_whole()


@pytest.fixture
def bundle(tmp_path, monkeypatch):
    """A function that gives the bundled `small` and `base` new weights. The folder holds a released, unfinished job."""
    monkeypatch.chdir(shutil.copytree(FROZEN / "release-1" / "job", tmp_path / "job"))
    monkeypatch.setenv("CLAIMGRAPH_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr("claimgraph.checkpoints.bundles.WEIGHTS", tmp_path / "weights")

    def replace_weights(scale):
        weights = {name: tensor * scale for name, tensor in load_file(FROZEN / "parser-v1/model.safetensors").items()}
        for name in ("small", "base"):
            folder = tmp_path / "weights" / name
            shutil.copytree(FROZEN / "parser-v1", folder, ignore=shutil.ignore_patterns("model.*"), dirs_exist_ok=True)
            save_file(compact(weights), folder / COMPACT_FILE)

    replace_weights(1)
    return replace_weights


def begun_with(digest):
    note = json.loads((FROZEN / "release-1" / "job" / ".out.jsonl.partial.job").read_bytes())
    note["job"] |= {"model": digest, "backend": "torch"}
    Path(".out.jsonl.partial.job").write_text(json.dumps(note))


def resume(cli, model):
    return cli("parse", "essays", "--model", model, "--backend", "torch", "-o", "out.jsonl", "--resume")


def assert_resumes_with_a_warning(cli, model):
    begun = Path("out.jsonl.partial").read_text()
    result = resume(cli, model)
    assert result.code == 0 and f"come from an earlier version of the model {model}" in result.err
    first, second = Path("out.jsonl").read_text().splitlines(keepends=True)
    assert (first, json.loads(second)["id"]) == (begun, "second")


def test_a_job_begun_with_the_released_small_resumes_with_its_successor_and_no_other(bundle, cli):
    begun_with(RELEASED_SMALL)
    for other in ("base", FROZEN / "parser-v1"):
        assert "the model has changed" in resume(cli, other).err
    assert_resumes_with_a_warning(cli, "small")


def test_a_job_begun_with_ones_own_model_does_not_resume_with_a_bundled_one(bundle, cli):
    begun_with(model_digest(FROZEN / "parser-v1"))
    result = resume(cli, "small")
    assert result.code == 1 and "the model has changed" in result.err


def test_a_released_job_knows_its_model_by_the_copy_in_the_cache(bundle, cli):
    begun_with(model_digest(find_checkpoint("base")))
    bundle(2)
    assert_resumes_with_a_warning(cli, "base")


def test_processes_finish_a_job_across_an_upgrade_with_an_empty_cache(bundle, cli, tmp_path, monkeypatch):
    Path("out.jsonl.partial").unlink()
    monkeypatch.setenv("WORLD_SIZE", "2")
    monkeypatch.setenv("RANK", "0")
    assert resume(cli, "small").code == 0
    begun = Path("out.jsonl.partial-1-of-2").read_text()
    bundle(2)
    shutil.rmtree(tmp_path / "cache")
    monkeypatch.setenv("RANK", "1")
    result = resume(cli, "small")
    assert result.code == 0 and "out.jsonl.partial-1-of-2 come from an earlier version" in result.err
    first, second = Path("out.jsonl").read_text().splitlines(keepends=True)
    assert (first, json.loads(second)["id"]) == (begun, "second")


def test_resume_needs_an_output_file(cli):
    assert cli("parse", ROOT / "examples" / "essay.txt", "--resume").code == 2
