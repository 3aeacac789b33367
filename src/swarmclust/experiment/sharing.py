"""How the processes of one batch share their runs, through a temporary folder: the board.

A notebook posts the runs that it lacks, and makes them one by one. Each run has a lock, so a run
that two notebooks need is made once. A core with no notebook left to start helps with the posts.
"""

import pickle
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from uuid import uuid4

from filelock import FileLock, Timeout

from swarmclust.experiment.cache import Cache
from swarmclust.experiment.worker import Failure, Task, run_one
from swarmclust.files import write_whole

BOARD = "SWARMCLUST_BOARD"  # the variable that tells a batch's notebooks where the board is
POLL_SECONDS = 0.05
STALLED_SECONDS = 60  # a post with no progress for so long is taken for a failed notebook's


def share(tasks: list[Task], cache: Cache, board: Path) -> Iterator[tuple[str, str | Failure]]:
    """Yield each task's key and outcome, whichever process made it."""
    post = board / f"{uuid4().hex}.post"
    write_whole(post, pickle.dumps((tasks, cache)))
    busy = []
    # A byte for each task reached: Windows refuses to replace a file that is being read.
    with post.with_suffix(f".{len(tasks)}.tally").open("wb", buffering=0) as tally:
        for task in tasks:
            try:
                yield task.key, _make_once(task, cache, board, wait=False)
            except Timeout:
                busy.append(task)
            tally.write(b".")
    for task in busy:
        yield task.key, _make_once(task, cache, board, wait=True)


def seconds_left(board: Path) -> float:
    """For the posted runs, at each post's pace so far, added up."""
    left = 0.0
    for tally in board.glob("*.tally"):
        name, total, _ = tally.name.split(".")
        now = tally.stat()
        if now.st_size and time.time() - now.st_mtime < STALLED_SECONDS:
            elapsed = now.st_mtime - (board / f"{name}.post").stat().st_mtime
            left += elapsed * (int(total) / now.st_size - 1)
    return left


def help_out(board: Path) -> None:
    """Put posted runs into the cache, until this process is killed."""
    seen: set[Path] = set()
    while True:
        for post in set(board.glob("*.post")) - seen:
            seen.add(post)
            tasks, cache = pickle.loads(post.read_bytes())
            for task in tasks:
                with suppress(Exception):  # a run that raises will do so in its notebook too
                    _make_once(task, cache, board, wait=False)
        time.sleep(POLL_SECONDS)


def _make_once(task: Task, cache: Cache, board: Path, wait: bool) -> str | Failure:
    """The system frees the lock of a process that dies, so a waiting one then makes the run."""
    if saved := cache.find(task.key):
        return saved
    with FileLock(board / "locks" / task.key, blocking=wait):
        if saved := cache.find(task.key):
            return saved
        _, outcome = run_one(task)
        if not isinstance(outcome, Failure):
            cache.save(task.key, outcome)
        return outcome
