"""Download a corpus's zip."""

from pathlib import Path

import requests

from claimgraph.errors import ClaimgraphError

_TIMEOUT_SECONDS = 30


def download_zip(urls: list[str], target: Path, remedy: str) -> None:
    """Try each address once. A web page in place of the file is a check for bots, which we leave to a browser."""
    causes = []
    for url in urls:
        try:
            response = requests.get(url, timeout=_TIMEOUT_SECONDS)
        except requests.RequestException as error:
            causes.append(f"{url} could not be reached ({type(error).__name__})")
            continue
        if response.ok and response.content.startswith(b"PK"):
            target.write_bytes(response.content)
            return
        is_page = "html" in response.headers.get("Content-Type", "") or response.content.lstrip()[:1] == b"<"
        answer = "a web page" if is_page else "something else"
        causes.append(f"{url} answered with {answer}, not the zip (HTTP {response.status_code})")
    raise ClaimgraphError(f"the corpus could not be downloaded: {'; '.join(causes)}.\n{remedy}")
