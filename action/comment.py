"""The comment step of action.yml: keeps one comment on the pull request up to date, if the token allows it."""

from __future__ import annotations

import http.client
import itertools
import json
import os
import urllib.error
import urllib.parse
import urllib.request
from pathlib import Path
from typing import Any

PAGE = 100


def call(method: str, path: str, body: str | None = None) -> Any:
    data = None if body is None else json.dumps({"body": body}).encode()
    headers = {
        "Accept": "application/vnd.github+json",
        "Content-Type": "application/json",
    }
    request = urllib.request.Request(
        os.environ["GITHUB_API_URL"] + path, data, headers, method=method
    )
    request.add_unredirected_header("Authorization", f"Bearer {os.environ['TOKEN']}")
    with urllib.request.urlopen(request, timeout=30) as response:
        return json.load(response)


def is_ours(comment: Any) -> bool:
    """Anybody can write the marker, and could then edit the review afterwards. No person's login has brackets."""
    author: str = (comment["user"] or {}).get("login", "")
    try:
        return author.endswith("[bot]") or author == call("GET", "/user")["login"]
    except urllib.error.HTTPError:
        # A workflow's own token belongs to no user.
        return False


def find(comments: str, marker: str) -> Any:
    for page in itertools.count(1):
        listed = call("GET", f"{comments}?per_page={PAGE}&page={page}")
        for comment in listed:
            if comment["body"].startswith(marker) and is_ours(comment):
                return comment
        if len(listed) < PAGE:
            break
    return None


def main() -> None:
    event = json.loads(
        Path(os.environ["GITHUB_EVENT_PATH"]).read_text(encoding="utf-8")
    )
    issues = f"/repos/{os.environ['GITHUB_REPOSITORY']}/issues"
    comments = f"{issues}/{event['pull_request']['number']}/comments"
    # Each database of a repository has its own comment.
    marker = (
        f"<!-- tunedb review of {urllib.parse.quote(os.environ['TUNEDB_DIR'])} -->\n"
    )
    body = marker + Path(os.environ["COMMENT_FILE"]).read_text(encoding="utf-8")
    old = find(comments, marker)
    if old is None:
        if os.environ["NEWS"] == "true":
            call("POST", comments, body)
    elif old["body"] != body:
        call("PATCH", f"{issues}/comments/{old['id']}", body)


if __name__ == "__main__":
    try:
        main()
    except (OSError, http.client.HTTPException, json.JSONDecodeError) as error:
        # The verdict is the review's, and a fork's pull request never has the right.
        print(
            f"::notice::No comment was written ({error}); the review is in the job summary. "
            "Commenting takes `pull-requests: write`, which a pull request from a fork does not get."
        )
