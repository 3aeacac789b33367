import pytest

from swarmclust import progress
from swarmclust.progress import Status


@pytest.fixture
def clock(monkeypatch):
    now = [0.0]
    monkeypatch.setattr(progress, "monotonic", lambda: now[0])
    return now


def test_a_log_gets_a_line_now_and_then_with_the_time_left(clock, capsys):
    with Status() as status:
        for done in range(1, 9):  # the first takes 30 s, as workers start, and each other one 3 s
            clock[0] = 27 + 3 * done
            status(f"[{done}]", done, 20)
        clock[0] = 100
        status("more work", 0, 10)
        clock[0] = 160
        status("more work", 1, 10)
    assert capsys.readouterr().err.splitlines() == [
        "[1]",
        "[5], about 45 s left",
        "more work",
        "more work, about 9 min left",
    ]


def test_short_work_shows_nothing(clock, capsys):
    with Status() as status:
        status("quick", 1, 2)
    assert capsys.readouterr() == ("", "")


def test_a_terminal_gets_a_bar_that_is_erased(clock, capsys, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    with Status() as status:
        status("[b]runs", 0, 4)
        clock[0] = 2
        status("[b]runs", 1, 4)
    before, after = capsys.readouterr().err.split("[b]runs, about 6 s left", 1)
    assert "━" in before
    assert after.endswith("\x1b[2K")  # erase the line
