"""Interrupted, resumed and shared runs of `claimgraph parse`."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time

import pytest

from support import ROOT, run_python, sample_graphs

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and limits")


class Job:
    def __init__(self, folder, cli):
        self.cli, self.model = cli, shutil.copytree(ROOT / "tests" / "frozen" / "parser-v1", folder / "model")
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
        # A shell's background job ignores SIGINT, and so would its children.
        process = self.start(preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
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
        message = process.stderr.read()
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


def test_resume_needs_an_output_file(cli):
    assert cli("parse", ROOT / "examples" / "essay.txt", "--resume").code == 2
