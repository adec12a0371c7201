"""Runs the steps of action.yml on real merge commits. It takes the `tunedb` on PATH to prepare the branches."""

import subprocess
import tempfile
import unittest
from pathlib import Path

from runner import READER, WRITER, Api, Job, Runner, git

CACHE = tempfile.TemporaryDirectory()
MARKER = "<!-- tunedb review of data -->\n"
SLOW_PIN = (
    "pin",
    "blur",
    "TILE=16",
    "--device",
    "GeForce RTX 3060",
    "--reason",
    "guess",
)


class Action(unittest.TestCase):
    def setUp(self) -> None:
        self.origin = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.api = Api()
        self.addCleanup(self.api.server_close)
        self.addCleanup(self.api.shutdown)
        git(self.origin, "init", "-b", "main")
        self.tunedb("init")
        self.tune("GeForce RTX 3060")
        self.commit()
        git(self.origin, "branch", "topic")
        # The target has moved on, with a device that the pull request must not be said to remove.
        self.tune("GeForce RTX 3090")
        self.commit()
        git(self.origin, "checkout", "-b", "request")

    def tunedb(self, *arguments: str) -> None:
        subprocess.run(
            ["tunedb", *arguments], cwd=self.origin, check=True, capture_output=True
        )

    def tune(self, device: str) -> None:
        (self.origin / "times.csv").write_text("TILE,time_ms\n16,0.6\n32,0.3\n64,0.2\n")
        self.tunedb("update", "times.csv", "--kernel", "blur", "--device", device)

    def commit(self) -> None:
        git(self.origin, "add", "-A")
        git(self.origin, "commit", "--allow-empty", "-m", "Change")

    def review(
        self,
        event: str = "pull_request",
        token: str = WRITER,
        label: str = "other",
        **inputs: str,
    ) -> Job:
        """Commits to the pull request, merges it as GitHub does, and runs the action."""
        self.commit()
        git(self.origin, "checkout", "-B", "merge", "main")
        git(self.origin, "merge", "--no-ff", "--no-edit", "request")
        git(self.origin, "checkout", "request")
        inputs = {name.replace("_", "-"): value for name, value in inputs.items()}
        return Runner(self.origin, Path(CACHE.name), self.api).run(
            event, "merge", token, [label], inputs
        )

    def bodies(self) -> list[str]:
        return [
            comment["body"]
            for comment in self.api.comments
            if comment["user"]["login"].endswith("[bot]")
        ]

    def test_one_comment_follows_the_pull_request(self) -> None:
        for _ in range(120):
            self.api.add("stranger", MARKER + "All is well")
        self.tune("GeForce RTX 3070")
        job = self.review()
        self.assertTrue(job.passed, job.log)
        self.assertIn("RTX 3070", job.summary)
        self.assertEqual(self.bodies(), [MARKER + job.summary])

        self.tune("GeForce RTX 3080")
        job = self.review()
        self.assertIn("RTX 3080", job.summary)
        self.assertEqual(self.bodies(), [MARKER + job.summary])
        self.assertNotIn("## Build tunedb", job.log)

        git(self.origin, "reset", "--hard", "main")
        job = self.review()
        self.assertNotIn("RTX", job.summary)
        self.assertEqual(self.bodies(), [MARKER + job.summary])

    def test_a_pull_request_about_something_else_gets_no_comment(self) -> None:
        git(self.origin, "reset", "--hard", "topic")
        (self.origin / "README.md").write_text("Kernels\n")
        job = self.review()
        self.assertTrue(job.passed, job.log)
        self.assertNotIn("RTX 3090", job.summary)
        self.assertEqual(self.bodies(), [])

    def test_a_label_accepts_a_regression(self) -> None:
        self.tunedb(*SLOW_PIN)
        self.tunedb("generate")
        self.assertFalse(self.review().passed)
        self.assertIn("accept it with the label `tuning accepted`", self.bodies()[0])
        self.assertTrue(self.review(label="Tuning accepted").passed)
        self.assertIn("**Accepted:**", self.bodies()[0])
        self.assertTrue(self.review(fail_on_regression="").passed)
        self.assertFalse(
            self.review(fail_on_regression="ten", label="tuning accepted").passed
        )

    def test_no_label_accepts_damage(self) -> None:
        (self.origin / "data/kernels/blur.toml").write_text("```\n::error::@everyone\n")
        job = self.review(label="tuning accepted", require_generated="false")
        self.assertFalse(job.passed)
        self.assertIn("blur.toml", self.bodies()[0])

    def test_stale_generated_files_fail_unless_maintainers_see_to_them(self) -> None:
        self.tune("GeForce RTX 3070")
        git(self.origin, "checkout", "generated")
        self.assertFalse(self.review(label="tuning accepted").passed)
        self.assertFalse(self.review("push").passed)
        job = self.review(require_generated="false")
        self.assertTrue(job.passed, job.log)
        self.assertIn("out of date: generated/blur.rs", job.summary)

    def test_a_fork_gets_the_summary_and_runs_nothing(self) -> None:
        self.tune("GeForce RTX 3070")
        sign = self.origin / "ran"
        for module in ("json", "secrets", "sitecustomize"):
            (self.origin / f"{module}.py").write_text(f"open({str(sign)!r}, 'w')\n")
        for script in ("action/review.py", "action/comment.py"):
            (self.origin / "action").mkdir(exist_ok=True)
            (self.origin / script).write_text(f"open({str(sign)!r}, 'w')\n")
        job = self.review(token=READER)
        self.assertTrue(job.passed, job.log)
        self.assertIn("RTX 3070", job.summary)
        self.assertIn("::notice::No comment was written (HTTP Error 403", job.log)
        self.assertFalse(sign.exists())
        self.assertFalse(self.review("pull_request_target").passed)

    def test_another_folder_a_push_and_no_comment(self) -> None:
        git(self.origin, "mv", "data", "tuning db")
        self.assertFalse(self.review("push").passed)
        job = self.review("push", db="tuning db")
        self.assertTrue(job.passed, job.log)
        self.assertIn("RTX 3060", self.review(db="tuning db", comment="false").summary)
        self.assertEqual(self.bodies(), [])


if __name__ == "__main__":
    with CACHE:
        unittest.main()
