"""A small Hugging Face Hub on loopback, for the real client to talk to.

Each route answers what huggingface_hub reads in the function named beside it. Weights and Parquet go through Git LFS.
The real Hub also offers Xet, which this one lacks.
"""

import base64
import hashlib
import json
import re
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

import yaml

TOKEN = "hf_TheStandInsOwnToken"
READ_TOKEN = "hf_OneThatCanOnlyRead"
USER = "lab"
DROP = "drop"  # a fault: close the connection without an answer

_ID = r"(?P<id>[^/]+/[^/]+?)"
_API = rf"/api/(?P<kind>model|dataset|space)s/{_ID}"
_WEB = rf"/(?:(?P<kind>dataset|space)s/)?{_ID}"


@dataclass
class Commit:
    sha: str
    message: str
    files: dict


@dataclass
class Repo:
    private: bool = False
    sdk: str | None = None
    commits: list = field(default_factory=lambda: [Commit("0" * 40, "initial commit", {})])

    @property
    def files(self):
        return self.commits[-1].files

    def at(self, revision):
        for commit in self.commits[-1:] if revision in (None, "main") else self.commits:
            if revision in (None, "main", commit.sha):
                return commit
        raise Refusal(404, "Invalid rev id", "RevisionNotFound")


class Refusal(Exception):
    def __init__(self, status, message, code=""):
        self.status, self.message, self.code = status, message, code


class StandInHub(ThreadingHTTPServer):
    """`repos` is keyed by kind and id. `faults` maps a route to what its next requests get: a status, DROP or None."""

    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.reset()
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def reset(self):
        self.repos, self.faults, self.large_files, self.requests = {}, {}, {}, []
        self.error_headers = {}


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def _answer(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.is_owner = self.headers.get("Authorization") == f"Bearer {TOKEN}"
        self.is_member = self.is_owner or self.headers.get("Authorization") == f"Bearer {READ_TOKEN}"
        try:
            result = self._route()
        except Refusal as refusal:
            headers = {"X-Error-Code": refusal.code, "X-Error-Message": refusal.message, **self.server.error_headers}
            result = refusal.status, headers, {"error": refusal.message}
        if result is None:
            return
        status, headers, content = result
        content = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        for name, value in {**headers, "Content-Length": len(content)}.items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(content)

    do_GET = do_HEAD = do_POST = do_PUT = _answer

    def _route(self):
        for methods, pattern, name, writes in _ROUTES:
            if self.command in methods and (match := re.fullmatch(pattern, unquote(urlsplit(self.path).path))):
                self.server.requests.append(name)
                fault = waiting.pop(0) if (waiting := self.server.faults.get(name)) else None
                if fault == DROP:
                    return None
                if fault:  # as a careless proxy might, it quotes the request's token
                    raise Refusal(fault, f"Refused a request with {self.headers.get('Authorization')}")
                if writes and self.is_member and not self.is_owner:
                    raise Refusal(403, "You do not have the rights to write there")
                if writes and not self.is_owner:
                    raise Refusal(401, "Invalid credentials in Authorization header")
                return getattr(self, name)(**match.groupdict())
        raise Refusal(404, "No such page", "EntryNotFound")

    def _repo(self, kind, id):
        repo = self.server.repos.get((kind or "model", id))
        if repo is None or (repo.private and not self.is_member):
            raise Refusal(404 if self.is_member else 401, "Repository not found", "RepoNotFound")
        return repo

    def create(self):  # HfApi.create_repo
        asked = json.loads(self.body)
        kind, id = asked.get("type", "model"), f"{asked['organization'] or USER}/{asked['name']}"
        status = 409 if (kind, id) in self.server.repos else 200
        private = asked.get("visibility") == "private" or bool(asked.get("private"))
        self.server.repos.setdefault((kind, id), Repo(private, asked.get("sdk")))
        return status, {}, {"url": f"{self.server.url}/{'' if kind == 'model' else kind + 's/'}{id}"}

    def may_write(self, kind, id):  # HfApi.auth_check
        self._repo(kind, id)
        return 200, {}, {}

    def validate(self):  # HfApi._validate_yaml
        content = json.loads(self.body)["content"]
        metadata = yaml.safe_load(content.split("---\n")[1]) if content.startswith("---\n") else {}
        if not re.fullmatch(r"\w[\w.-]*(/[\w.-]+)?", metadata.get("base_model", "none")):
            return 400, {}, {"errors": [{"message": '"base_model" is not a model id'}]}
        return 200, {}, {}

    def preupload(self, kind, id):  # _commit_api._fetch_upload_modes
        self._repo(kind, id)
        paths = [file["path"] for file in json.loads(self.body)["files"]]
        modes = {path: "lfs" if path.endswith((".safetensors", ".parquet")) else "regular" for path in paths}
        return 200, {}, {"files": [{"path": p, "uploadMode": m, "shouldIgnore": False} for p, m in modes.items()]}

    def batch(self, kind, id):  # lfs.post_lfs_batch_info
        objects = [
            {**item, "actions": {"upload": {"href": f"{self.server.url}/storage/{item['oid']}"}}}
            for item in json.loads(self.body)["objects"]
        ]
        return 200, {}, {"objects": objects}

    def store(self, oid):  # lfs._upload_single_part
        if hashlib.sha256(self.body).hexdigest() != oid:
            raise Refusal(400, "Wrong checksum")
        self.server.large_files[oid] = self.body
        return 200, {}, {}

    def commit(self, kind, id):  # _commit_api._send_commit
        repo = self._repo(kind, id)
        header, *items = (json.loads(line)["value"] for line in self.body.splitlines())
        added = {
            item["path"]: self.server.large_files[item["oid"]] if "oid" in item else base64.b64decode(item["content"])
            for item in items
        }
        sha = hashlib.sha1(repo.commits[-1].sha.encode() + self.body).hexdigest()
        repo.commits.append(Commit(sha, header["summary"], repo.files | added))
        return 200, {}, {"commitUrl": f"{self.server.url}/{id}/commit/{sha}", "commitOid": sha}

    def info(self, kind, id, revision):  # HfApi.repo_info
        repo = self._repo(kind, id)
        commit = repo.at(revision)
        siblings = [{"rfilename": name} for name in commit.files]
        return 200, {}, {"id": id, "sha": commit.sha, "private": repo.private, "siblings": siblings}

    def tree(self, kind, id, revision, folder):  # HfApi.list_repo_tree
        files = self._repo(kind, id).at(revision).files
        entries = {}
        for name, content in files.items():
            parent = name.rpartition("/")[0]
            if parent == (folder or "") or ("recursive=true" in self.path.lower() and name.startswith(folder or "")):
                entries[name] = {"type": "file", "size": len(content), "oid": _blob_id(content)}
            if parent and not folder:
                entries[parent] = {"type": "directory", "oid": "0" * 40}
        if folder and not entries:
            raise Refusal(404, "Entry not found", "EntryNotFound")
        return 200, {}, [{"path": name, **entry} for name, entry in entries.items()]

    def resolve(self, kind, id, revision, name):  # file_download.get_hf_file_metadata and http_get
        commit = self._repo(kind, id).at(revision)
        if name not in commit.files:
            raise Refusal(404, "Entry not found", "EntryNotFound")
        content = commit.files[name]
        headers = {"X-Repo-Commit": commit.sha, "ETag": f'"{_blob_id(content)}"'}
        if part := re.fullmatch(r"bytes=(\d+)-(\d+)", self.headers.get("Range", "")):  # HfFileSystemFile._fetch_range
            return 206, headers, content[int(part[1]) : int(part[2]) + 1]
        return 200, headers, content


def _blob_id(content):
    return hashlib.sha1(b"blob %d\0%b" % (len(content), content)).hexdigest()


_ROUTES = [
    (["POST"], "/api/repos/create", "create", True),
    (["GET"], rf"{_API}/auth-check/write", "may_write", True),
    (["POST"], "/api/validate-yaml", "validate", False),
    (["POST"], rf"{_API}/preupload/main", "preupload", True),
    (["POST"], rf"{_WEB}\.git/info/lfs/objects/batch", "batch", True),
    (["PUT"], r"/storage/(?P<oid>\w+)", "store", False),
    (["POST"], rf"{_API}/commit/main", "commit", True),
    (["GET"], rf"{_API}(?:/revision/(?P<revision>[^/]+))?", "info", False),
    (["GET"], rf"{_API}/tree/(?P<revision>[^/]+)(?:/(?P<folder>.+))?", "tree", False),
    (["GET", "HEAD"], rf"{_WEB}/resolve/(?P<revision>[^/]+)/(?P<name>.+)", "resolve", False),
]
