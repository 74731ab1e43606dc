import http.client
import json
import os
import shutil
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import claimgraph
from support import ROOT, run_python, sample_graphs

SERVE_READ_ONLY = """
import os, socket, sys

def refuse_writing(event, arguments):
    if event == "os.mkdir" or (event == "open" and (arguments[2] or 0) & (os.O_WRONLY | os.O_RDWR)):
        raise OSError(30, "Read-only file system", str(arguments[0]))
    if event == "subprocess.Popen":
        raise OSError(30, "A conversion would write")

sys.addaudithook(refuse_writing)
import service, uvicorn

assert service.parser._backend.name == "onnx"
uvicorn.Server(uvicorn.Config(service.app)).run([socket.socket(fileno=int(sys.argv[1]))])
"""


@pytest.fixture(scope="module")
def port(tmp_path_factory):
    """The cache is filled, and then copied into place as a container's files are."""
    cache = tmp_path_factory.mktemp("service") / "cache"
    run_python("-c", "import claimgraph; claimgraph.load()", CLAIMGRAPH_CACHE=cache)
    shutil.copytree(cache.rename(cache.with_name("built")), cache, copy_function=shutil.copyfile)
    places = {"CLAIMGRAPH_CACHE": str(cache), "HOME": "/nonexistent", "HF_HOME": "/nonexistent"}
    with socket.create_server(("127.0.0.1", 0)) as listener:
        command = [sys.executable, "-B", "-c", SERVE_READ_ONLY, str(listener.fileno())]
        server = subprocess.Popen(command, cwd=ROOT / "examples", env=os.environ | places, pass_fds=[listener.fileno()])
        number = listener.getsockname()[1]
    yield number
    server.terminate()
    server.wait()


def post(port, body, **headers):
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=300)
    connection.request("POST", "/parse", body, headers)
    with connection.getresponse() as response:
        return response.status, json.load(response)


def test_eight_clients_at_once_each_get_their_own_graph(port):
    texts = [essay["text"] for essay in sample_graphs()[:16]]
    with ThreadPoolExecutor(8) as clients:
        answers = list(clients.map(lambda text: post(port, text.encode()), texts))
    assert answers == [(200, graph.to_dict()) for graph in claimgraph.load()(texts)]


def test_bad_input_is_refused_and_an_oversized_body_is_not_waited_for(port):
    assert post(port, None, **{"Content-Length": "5000000000"})[0] == 413
    assert post(port, iter([b"word " * 20_001]))[0] == 413
    assert post(port, b"\xff\xfe")[0] == 400


@pytest.mark.parametrize("kind", ["application/json", "application/x-www-form-urlencoded", "multipart/form-data; a=b"])
def test_json_or_a_form_is_not_parsed_as_an_essay(port, kind):
    assert post(port, b'{"text": "Ban cars."}', **{"Content-Type": kind})[0] == 415
    assert post(port, b"Ban cars.", **{"Content-Type": "Text/Plain; charset=utf-8"})[1]["text"] == "Ban cars."
