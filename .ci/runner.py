"""Stand-ins for GitHub, enough to run action.yml: a runner, the checkout and cache actions, and the comment API."""

import json
import os
import re
import shutil
import subprocess
import tempfile
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, urlparse

import yaml

ACTION = Path(__file__).resolve().parent.parent
REPOSITORY, NUMBER = "example/kernels", 7
WRITER, READER = "may-write", "may-read"


def git(folder: Path, *arguments: str) -> None:
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    subprocess.run(
        ["git", *identity, *arguments], cwd=folder, check=True, capture_output=True
    )


class Api(HTTPServer):
    """The comments of one pull request, on loopback."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.comments: list[dict[str, Any]] = []
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def add(self, login: str, body: str) -> None:
        self.comments.append(
            {"id": len(self.comments), "user": {"login": login}, "body": body}
        )

    def answer(self, method: str, url: str, token: str, body: str) -> tuple[int, Any]:
        path, query = urlparse(url).path, parse_qs(urlparse(url).query)
        listing = f"/repos/{REPOSITORY}/issues/{NUMBER}/comments"
        one = re.fullmatch(rf"/repos/{REPOSITORY}/issues/comments/(\d+)", path)
        if token not in (WRITER, READER):
            return 401, {}
        if (method, path) == ("GET", listing):
            size, page = int(query["per_page"][0]), int(query["page"][0])
            return 200, self.comments[(page - 1) * size : page * size]
        if token == READER or path == "/user":
            return 403, {}
        if len(body) > 65_536:
            return 422, {}
        if (method, path) == ("POST", listing):
            self.add("github-actions[bot]", body)
            return 201, self.comments[-1]
        if method == "PATCH" and one:
            self.comments[int(one[1])]["body"] = body
            return 200, self.comments[int(one[1])]
        return 404, {}


class Handler(BaseHTTPRequestHandler):
    server: Api

    def do_GET(self) -> None:
        sent = json.loads(
            self.rfile.read(int(self.headers.get("Content-Length", 0)))
            or '{"body": ""}'
        )
        token = self.headers.get("Authorization", "").removeprefix("Bearer ")
        status, answer = self.server.answer(
            self.command, self.path, token, sent["body"]
        )
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode())

    do_POST = do_PATCH = do_GET

    def log_message(self, *_: Any) -> None:
        pass


@dataclass
class Job:
    passed: bool
    summary: str
    log: str


def expand(value: Any, context: dict[str, str]) -> str:
    text = json.dumps(value) if isinstance(value, bool) else str(value)
    return re.sub(r"\$\{\{ (\S+) \}\}", lambda found: context[found[1]], text)


def holds(condition: str, context: dict[str, str], passed: bool) -> bool:
    """Conditions are comparisons with text, joined by `&&`."""
    terms = (
        condition.removeprefix("${{ ").removesuffix(" }}").split(" && ")
        if condition
        else []
    )
    for name, operator, text in (
        term.split(" ", 2) for term in terms if term != "!cancelled()"
    ):
        if (context.get(name, "") == text.strip("'")) != {"==": True, "!=": False}[
            operator
        ]:
            return False
    return passed or "!cancelled()" in terms


@dataclass
class Runner:
    origin: Path
    cache: Path
    api: Api

    def use(
        self, action: str, given: dict[str, str], workspace: Path, ref: str
    ) -> dict[str, str]:
        if action.startswith("actions/checkout@"):
            git(workspace, "init")
            git(
                workspace,
                "fetch",
                f"--depth={given['fetch-depth']}",
                self.origin.as_uri(),
                ref,
            )
            git(workspace, "checkout", "FETCH_HEAD")
            return {}
        saved = self.cache / given["key"]
        if action.startswith("actions/cache/save@"):
            shutil.copytree(given["path"], saved)
        elif not action.startswith("actions/cache/restore@"):
            raise ValueError(f"no stand-in for {action}")
        elif saved.exists():
            shutil.copytree(saved, given["path"])
            return {"cache-hit": "true"}
        return {}

    def run(
        self,
        event: str,
        ref: str,
        token: str,
        labels: list[str],
        inputs: dict[str, str],
    ) -> Job:
        action = yaml.safe_load((ACTION / "action.yml").read_text())
        with tempfile.TemporaryDirectory() as folder:
            temp, workspace = Path(folder, "temp"), Path(folder, "workspace")
            temp.mkdir()
            workspace.mkdir()
            request = {
                "pull_request": {
                    "number": NUMBER,
                    "labels": [{"name": label} for label in labels],
                }
            }
            (temp / "event").write_text(json.dumps(request if event != "push" else {}))
            (temp / "summary").touch()
            context = {
                "github.action_path": str(ACTION),
                "github.event_name": event,
                "github.token": token,
                "runner.temp": str(temp),
            }
            for name, declared in action["inputs"].items():
                context[f"inputs.{name}"] = inputs.get(
                    name, expand(declared["default"], context)
                )
            variables = os.environ | {
                "GITHUB_ACTION_PATH": str(ACTION),
                "GITHUB_API_URL": f"http://127.0.0.1:{self.api.server_port}",
                "GITHUB_EVENT_NAME": event,
                "GITHUB_EVENT_PATH": str(temp / "event"),
                "GITHUB_OUTPUT": str(temp / "outputs"),
                "GITHUB_REPOSITORY": REPOSITORY,
                "GITHUB_STEP_SUMMARY": str(temp / "summary"),
                "RUNNER_ARCH": "X64",
                "RUNNER_OS": "Linux",
                "RUNNER_TEMP": str(temp),
                "no_proxy": f"127.0.0.1,{os.environ.get('no_proxy', '')}",
            }
            passed, log = True, ""
            for step in action["runs"]["steps"]:
                if not holds(step.get("if", ""), context, passed):
                    continue
                given = {
                    name: expand(value, context)
                    for name, value in step.get("with", step.get("env", {})).items()
                }
                if "uses" in step:
                    outputs = self.use(step["uses"], given, workspace, ref)
                else:
                    (temp / "outputs").write_text("")
                    done = subprocess.run(
                        [
                            "bash",
                            "--noprofile",
                            "--norc",
                            "-eo",
                            "pipefail",
                            "-c",
                            step["run"],
                        ],
                        cwd=expand(step.get("working-directory", workspace), context),
                        env=variables | given,
                        capture_output=True,
                        text=True,
                        check=False,
                    )
                    passed &= done.returncode == 0
                    log += f"## {step['name']}\n{done.stdout}{done.stderr}"
                    outputs = dict(
                        line.split("=", 1)
                        for line in (temp / "outputs").read_text().splitlines()
                    )
                context |= {
                    f"steps.{step.get('id')}.outputs.{name}": value
                    for name, value in outputs.items()
                }
            return Job(passed, (temp / "summary").read_text(), log)
