"""The review step of action.yml: runs tunedb, writes the job summary and the comment, and exits with the verdict."""

from __future__ import annotations

import json
import os
import re
import secrets
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

# How much of one command's messages is shown. A comment holds 65,536 characters, and the diff takes up to 60,000.
COMMENT_ROOM = 1_200
SUMMARY_ROOM = 50_000


@dataclass
class Review:
    diff: str = ""
    # Each has a heading in Markdown, and a command's messages.
    remarks: list[tuple[str, str]] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    changes_something: bool = False

    def fail(self, cause: str, messages: str) -> None:
        self.failures.append(cause)
        self.remarks.append((f"**Failed:** {cause}.", messages))

    def markdown(self, room: int) -> str:
        parts = [
            f"{heading}\n{fenced(messages, room)}" for heading, messages in self.remarks
        ]
        return "\n".join(
            [
                *parts,
                self.diff or ("" if parts else "The tuning database is in order.\n"),
            ]
        )


def fenced(text: str, room: int) -> str:
    """Messages hold names from strangers' files, so nothing in them may end the fence."""
    if not text.strip():
        return ""
    text = re.sub("`{3,}", "``", text.strip())
    cut = "\n... (the job's log has the rest)" if len(text) > room else ""
    return f"\n```text\n{text[:room]}{cut}\n```\n"


def tunedb(*arguments: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        [os.environ["TUNEDB"], *arguments],
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        check=False,
    )


def logged(*arguments: str) -> subprocess.CompletedProcess[str]:
    done = tunedb(*arguments)
    # In between, the runner takes no line for a command of its own.
    resume = secrets.token_hex()
    print(
        f"$ tunedb {' '.join(arguments)}\n::stop-commands::{resume}\n{done.stdout}{done.stderr}\n::{resume}::"
    )
    return done


def is_accepted(label: str) -> bool:
    event = json.loads(
        Path(os.environ["GITHUB_EVENT_PATH"]).read_text(encoding="utf-8")
    )
    return any(
        given["name"].lower() == label.lower()
        for given in event["pull_request"]["labels"]
    )


def compare(review: Review) -> None:
    gate, label = os.environ["GATE"], os.environ["ACCEPT_LABEL"]
    flags = [
        "--format",
        "markdown",
        *([f"--fail-on-regression={gate}"] if gate else []),
    ]
    done = logged("diff", "HEAD^1", *flags)
    review.diff = done.stdout
    # The gate exits with 1. Any other status is an error, which no label accepts.
    if done.returncode == 0:
        review.changes_something = done.stdout != tunedb("diff", "HEAD", *flags).stdout
    elif done.returncode != 1:
        review.fail("`tunedb diff` could not compare the two sides", done.stderr)
    elif is_accepted(label):
        review.remarks.append(
            (
                f"**Accepted:** the gate refused this change, and it has the label `{label}`.",
                "",
            )
        )
    else:
        way_out = (
            f"; a maintainer can accept it with the label `{label}`" if label else ""
        )
        review.fail(f"the gate refused this change{way_out}", "")


def main() -> int:
    review = Review()
    if os.environ["GITHUB_EVENT_NAME"] == "pull_request":
        compare(review)
    done = logged("check")
    if done.returncode != 0:
        review.fail("`tunedb check` found errors", done.stdout + done.stderr)
    done = logged("generate", "--check")
    if done.returncode == 1 and os.environ["REQUIRE_GENERATED"].lower() == "false":
        review.remarks.append(
            (
                "**After merging,** bring the generated files up to date.",
                done.stdout + done.stderr,
            )
        )
    elif done.returncode != 0:
        review.fail("`tunedb generate --check` did not pass", done.stdout + done.stderr)

    with open(os.environ["GITHUB_STEP_SUMMARY"], "a", encoding="utf-8") as summary:
        summary.write(review.markdown(SUMMARY_ROOM))
    Path(os.environ["COMMENT_FILE"]).write_text(
        review.markdown(COMMENT_ROOM), encoding="utf-8"
    )
    with open(os.environ["GITHUB_OUTPUT"], "a", encoding="utf-8") as outputs:
        print(
            f"news={json.dumps(review.changes_something or bool(review.remarks))}",
            file=outputs,
        )
    for cause in review.failures:
        print(f"::error::{cause}")
    return 1 if review.failures else 0


if __name__ == "__main__":
    sys.exit(main())
