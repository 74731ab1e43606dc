"""Someone who has the Hugging Face libraries and a cache of their own, but no claimgraph, and by default no token.

Run as a script, it imports those libraries once, and then forks a fresh process for each piece of code that it is sent.
"""

import gc
import json
import os
import re
import subprocess
import sys
import traceback
from pathlib import Path


class Stranger:
    def __init__(self, home):
        self._home = home
        environment = {name: value for name, value in os.environ.items() if name != "HF_TOKEN"}
        self._process = subprocess.Popen(
            [sys.executable, "-P", __file__],
            env=environment | {"HF_HOME": str(home / "hf"), "HF_HUB_OFFLINE": "0"},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )

    def __call__(self, code, result, cwd=None, token="", **variables):
        """Run the code, and give the value that the expression `result` then has."""
        request = {"code": code, "result": result, "cwd": cwd or self._home, "variables": variables, "token": token}
        print(json.dumps(request, default=str), file=self._process.stdin, flush=True)
        answer = json.loads(self._process.stdout.readline())
        assert "value" in answer, answer["error"]
        return answer["value"]

    def close(self):
        self._process.communicate()


def code_blocks(page, language):
    text = page.read_text(encoding="utf-8") if isinstance(page, Path) else page
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)


def _stay_on_loopback(event, arguments):
    if event == "socket.getaddrinfo" and arguments[0] != "127.0.0.1":
        raise SystemExit(f"a test was about to look up {arguments[0]}")


def _answer(request):
    try:
        os.chdir(request["cwd"])
        os.environ["HF_TOKEN"] = request["token"]
        exec(request["code"], request["variables"])
        return json.dumps({"value": eval(request["result"], request["variables"])})
    except BaseException:
        return json.dumps({"error": traceback.format_exc()})


def _serve():
    requests, answers = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)  # so that a prompt fails
    os.dup2(2, 1)
    sys.modules["claimgraph"] = None
    sys.addaudithook(_stay_on_loopback)
    import datasets
    import evaluate  # noqa: F401
    from transformers import BertModel, pipeline  # noqa: F401

    datasets.config.USE_PARQUET_EXPORT = False  # it would ask the data set viewer, which is another host
    gc.freeze()  # or a collection in a child would copy every page
    for line in requests:
        if not (child := os.fork()):
            print(_answer(json.loads(line)), file=answers, flush=True)
            os._exit(0)
        if status := os.waitpid(child, 0)[1]:
            print(json.dumps({"error": f"it ended with status {status}"}), file=answers, flush=True)


if __name__ == "__main__":
    _serve()
