"""The commit that figures/environment.json and the site name."""

import shutil
import subprocess

import pytest

from swarmclust.files import write_whole
from swarmclust.reproduce import environment


@pytest.mark.skipif(not shutil.which("git"), reason="Git is not on PATH.")
def test_the_commit_is_only_ever_our_own(tmp_path, monkeypatch):
    def git(*arguments):
        identity = ["-c", "user.name=a", "-c", "user.email=a@example.invalid"]
        return subprocess.check_output(["git", *identity, *arguments], cwd=tmp_path, text=True)

    git("init", "-q")
    git("commit", "-q", "--allow-empty", "--no-gpg-sign", "-m", "First")
    head = git("rev-parse", "HEAD").strip()
    monkeypatch.setattr(environment, "HOME", tmp_path)
    assert environment.commit() == head
    write_whole(tmp_path / "src" / "new.py", "")
    assert environment.commit().startswith(f"{head}, with uncommitted changes")
    monkeypatch.setattr(
        environment, "HOME", tmp_path / "src"
    )  # installed inside a user's repository
    assert environment.commit() == ""
