import hashlib
import io
import json
import os
import threading
import zipfile
from collections import Counter
from copy import deepcopy
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from claimgraph import ClaimgraphError, Graph, load_corpus
from claimgraph.dataset_script.corpora import aaec as layout
from claimgraph.model_code.scheme import ESSAY_SCHEME
from support import ROOT, SAMPLES, run_python, tiny_segmenter

SPLITS = {"train": ["essay001"], "validation": ["essay012"], "test": ["essay004"]}


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content)
            archive.writestr(zipfile.ZipInfo(f"__MACOSX/{Path(name).parent}/._{Path(name).name}"), b"\0")
    return buffer.getvalue()


# The publisher's layout and quirks, around three of the project's own essays.
BRAT = zipped(
    {
        f"brat-project-final/{name}{suffix}": path.with_suffix(suffix).read_bytes()
        for [name], path in zip(SPLITS.values(), sorted((SAMPLES / "train").glob("*.ann")), strict=False)
        for suffix in (".txt", ".ann")
    }
)
ARCHIVE = zipped(
    {
        "ArgumentAnnotatedEssays-2.0/brat-project-final.zip": BRAT,
        "ArgumentAnnotatedEssays-2.0/prompts.csv": b'ESSAY;PROMPT\ressay001.txt;"What\xd5s\xcabest; why?"',
        "ArgumentAnnotatedEssays-2.0/train-test-split.csv": (
            b'"ID";"SET"\r"essay001";"TRAIN"\r"essay004";"TEST"\r"essay012";"TRAIN"'
        ),
    }
)


@pytest.fixture
def archive(tmp_path):
    (tmp_path / layout.ARCHIVE).write_bytes(ARCHIVE)
    return tmp_path / layout.ARCHIVE


@pytest.fixture
def unpacked(tmp_path):
    zipfile.ZipFile(io.BytesIO(ARCHIVE)).extractall(tmp_path / "unpacked")
    return tmp_path / "unpacked" / "ArgumentAnnotatedEssays-2.0"


@pytest.fixture(autouse=True)
def site(monkeypatch, tmp_path):
    """Stands in for the publisher, on loopback, so that no test can reach the real site."""
    answers = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()
            self.wfile.write(answers.pop(0))

    server = HTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    monkeypatch.setattr(layout, "URLS", [f"http://127.0.0.1:{server.server_port}/{name}" for name in "ab"])
    monkeypatch.setattr(layout, "BRAT_SHA256", hashlib.sha256(BRAT).hexdigest())
    monkeypatch.setenv("CLAIMGRAPH_CACHE", str(tmp_path / "cache"))
    yield answers
    server.shutdown()
    server.server_close()


def ids(corpus):
    return {name: list(split["id"]) for name, split in corpus.items()}


def test_the_zip_and_its_folders_give_the_same_rows(archive, unpacked, monkeypatch):
    expected = load_corpus("aaec", data_dir=archive)
    assert ids(expected) == SPLITS
    monkeypatch.setattr("os.environ", deepcopy(os.environ))  # as `Dataset.map` does with several processes
    monkeypatch.setenv("CLAIMGRAPH_DATA", str(archive))
    for place in (archive.parent, unpacked, unpacked.parent, None):
        assert load_corpus("aaec", data_dir=place)["train"][0] == expected["train"][0]


def test_a_row_holds_title_prompt_paragraphs_and_graph(archive):
    [row] = load_corpus("aaec", data_dir=archive)["train"]
    title, *paragraphs = filter(None, row["text"].split("\n"))
    assert (row["title"], row["prompt"]) == (title, "What’s best; why?")
    assert [row["text"][paragraph["start"] : paragraph["end"]] for paragraph in row["paragraphs"]] == paragraphs
    assert row["relations"] and ESSAY_SCHEME.problems(Graph.from_dict(row)) == []


def test_the_cache_follows_a_change_to_the_files(unpacked):
    load_corpus("aaec", data_dir=unpacked)
    (unpacked / "prompts.csv").write_text("ESSAY;PROMPT\nessay001.txt;Why not?\n")
    assert load_corpus("aaec", data_dir=unpacked)["train"][0]["prompt"] == "Why not?"


def test_a_wrong_place_or_a_damaged_copy_says_what_to_do(tmp_path, archive, unpacked):
    archive.write_bytes(ARCHIVE[:500])
    (unpacked / "prompts.csv").unlink()
    for place, message in [(tmp_path / "nowhere", "holds neither"), (archive, "damaged"), (unpacked, "lacks prompts")]:
        with pytest.raises(ClaimgraphError, match=f"{message}.*browser.*--data-dir"):
            load_corpus("aaec", data_dir=place)


def test_the_corpus_is_downloaded_once(site):
    site += [b"<html>Moved</html>", ARCHIVE]
    assert ids(load_corpus("aaec")) == SPLITS
    assert ids(load_corpus("aaec")) == SPLITS  # the site has no third answer


def test_a_web_page_sends_the_user_to_a_browser(site):
    site += [b"<!doctype html><p>Are you a bot?"] * 2
    with pytest.raises(ClaimgraphError, match=r"(?s)a web page.*in a browser.*--data-dir"):
        load_corpus("aaec")


def test_a_download_with_the_wrong_checksum_is_not_kept(site, tmp_path):
    site.append(zipped({"a/brat-project-final.zip": zipped({})}))
    with pytest.raises(ClaimgraphError, match="checksum"):
        load_corpus("aaec")
    assert list((tmp_path / "cache" / "corpora").iterdir()) == []


ON_DATASETS_3 = """
import json, sys, datasets, claimgraph
results = {"version": datasets.__version__}
for view, options in [("document", {}), ("bio", {"labels": 3, "level": "sentence"}), ("bio", {}), ("edu", {})]:
    options |= {"segmenter": sys.argv[2]} if view == "edu" else {}
    script = datasets.load_dataset("dataset_script", view, data_dir=sys.argv[1], trust_remote_code=True, **options)
    direct = claimgraph.load_corpus("aaec", view, data_dir=sys.argv[1], **options)
    results[view + options.get("level", "")] = [script["test"].to_list(), direct["test"].to_list()]
print(json.dumps(results))
"""


def test_datasets_3_gives_the_same_rows_by_script_and_by_load_corpus(archive, tiny_encoder, tmp_path):
    if "CLAIMGRAPH_DATASETS_3" not in os.environ:
        pytest.skip("`make test` installs datasets 3.6 and sets CLAIMGRAPH_DATASETS_3")
    older = Path(os.environ["CLAIMGRAPH_DATASETS_3"]).resolve()
    segmenter = tiny_segmenter(tiny_encoder(), tmp_path / "segmenter")
    result = run_python("-c", ON_DATASETS_3, archive, segmenter, cwd=ROOT, PYTHONPATH=older, HF_HOME=tmp_path / "hf")

    def twice(view, **options):
        return [load_corpus("aaec", view, data_dir=archive, **options)["test"].to_list()] * 2

    assert json.loads(result.stdout) == {
        "version": "3.6.0",
        "document": twice("document"),
        "biosentence": twice("bio", labels=3, level="sentence"),
        "bio": twice("bio"),
        "edu": twice("edu", segmenter=segmenter),
    }


def test_the_real_corpus_has_its_published_counts(aaec):
    assert {name: len(split) for name, split in aaec.items()} == {"train": 286, "validation": 36, "test": 80}
    rows = [row for split in aaec.values() for row in split]
    assert all(row["title"] and row["prompt"] for row in rows)
    assert sum(len(row["paragraphs"]) for row in rows) == 1833
    labels = Counter(
        item.get("stance") or item["type"] for row in rows for item in row["components"] + row["relations"]
    )
    assert labels == {"MajorClaim": 751, "For": 1228, "Against": 278, "Premise": 3832, "supports": 3613, "attacks": 219}
    assert [problem for row in rows for problem in ESSAY_SCHEME.problems(Graph.from_dict(row))] == []
