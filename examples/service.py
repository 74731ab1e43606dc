"""A web service: POST an essay as UTF-8 text to /parse, and get its graph as JSON.

pip install fastapi uvicorn
uvicorn --app-dir examples service:app
curl -H "Content-Type: text/plain" --data-binary @examples/essay.txt http://127.0.0.1:8000/parse
"""

from typing import Any

from fastapi import FastAPI, HTTPException, Request
from fastapi.concurrency import run_in_threadpool

import claimgraph

MAX_BYTES = 100_000
PLAIN_TEXT = {"text/plain", "text/markdown", "application/octet-stream"}

parser = claimgraph.load()  # threads share it, and it lets one run on each core
app = FastAPI(docs_url=None, redoc_url=None)  # those pages load scripts from other sites


@app.post("/parse")
async def parse(request: Request) -> dict[str, Any]:
    if request.headers.get("content-type", "text/plain").partition(";")[0].strip().lower() not in PLAIN_TEXT:
        raise HTTPException(415, "Send the essay itself as the body, with Content-Type: text/plain.")
    too_large = HTTPException(413, f"The essay has more than {MAX_BYTES} bytes. Send it in parts.")
    if int(request.headers.get("content-length", 0)) > MAX_BYTES:
        raise too_large
    body = bytearray()
    async for chunk in request.stream():  # a chunked request states no length
        body += chunk
        if len(body) > MAX_BYTES:
            raise too_large
    try:
        text = body.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise HTTPException(400, "The body is not UTF-8. Send the essay as plain text.") from None
    return (await run_in_threadpool(parser, text)).to_dict()
