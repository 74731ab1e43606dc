"""Interrupted, resumed and shared runs of `claimgraph parse`."""

import json
import os
import shutil
import signal
import stat
import subprocess
import sys
import time

import pytest

from support import ROOT, run_python, sample_graphs

FROZEN = ROOT / "tests" / "frozen"
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and limits")


class Job:
    expected = None  # the result of one thread that is left alone, made once

    def __init__(self, folder, cli, model=FROZEN / "parser-v1"):
        self.cli, self.model = cli, model
        self.input, self.output = folder / "essays.jsonl", folder / "out" / "graphs.jsonl"
        self.partial = folder / "out" / "graphs.jsonl.partial"
        rows = [json.dumps({"text": f"{essay['text']} Copy {n}."}) for n in range(6) for essay in sample_graphs()]
        self.input.write_text("\n".join(rows) + "\n")
        self.arguments = ["parse", self.input, "--model", self.model, "-o", self.output]
        if Job.expected is None:
            Job.expected = cli(*self.arguments[:-2], "--format", "jsonl", "--threads", 1).out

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
def test_a_full_disk_leaves_a_cut_line_that_is_written_again(job, monkeypatch):
    import resource

    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")  # or the limit would leave cut .pyc files
    with job.start(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (30_001, 30_001))) as process:
        message = process.stderr.read()
    assert process.returncode == 1 and "--resume" in message and "Traceback" not in message
    assert job.partial.stat().st_size == 30_001
    job.assert_resumes()


@posix_only
def test_resuming_is_refused_after_a_change_and_loses_nothing(job):
    job.killed()
    kept = job.partial.read_bytes()
    original = job.input.read_bytes()
    job.input.write_bytes(original.replace(b"Copy 5", b"Copy 7"))
    result = job.cli(*job.arguments, "--resume")
    assert result.code == 1 and "the input has changed" in result.err
    job.input.write_bytes(original)
    assert "the choice of --always-mark has changed" in job.cli(*job.arguments, "--resume", "--always-mark").err
    assert stat.S_IMODE(job.partial.stat().st_mode) == 0o600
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


@pytest.mark.parametrize("change", ["weights", "release"])
def test_a_part_that_other_weights_or_another_release_began_is_parsed_again(cli, tmp_path, monkeypatch, change):
    job = Job(tmp_path, cli, shutil.copytree(FROZEN / "parser-v1", tmp_path / "model"))
    monkeypatch.setenv("WORLD_SIZE", "2")
    monkeypatch.setenv("RANK", "0")
    job.cli(*job.arguments)
    begun = job.output.with_name("graphs.jsonl.partial-1-of-2")
    begun.write_text(begun.read_text().replace('"Premise"', '"Stale"'))
    if change == "weights":
        (job.model / "config.json").write_text((job.model / "config.json").read_text() + " ")
    else:
        monkeypatch.setattr("claimgraph.jobs.journal.version", lambda name: "99")
    monkeypatch.setenv("RANK", "1")
    assert job.cli(*job.arguments, "--resume").code == 0 and not job.output.exists() and "Stale" in begun.read_text()
    monkeypatch.setenv("RANK", "0")
    assert "parsed again from the start" in job.cli(*job.arguments, "--resume").err
    job.assert_whole()


def test_resume_needs_an_output_file(cli):
    assert cli("parse", ROOT / "examples" / "essay.txt", "--resume").code == 2
