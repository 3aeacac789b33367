"""Finished runs on disk, one file each."""

from dataclasses import dataclass
from pathlib import Path
from zlib import crc32

from swarmclust.files import write_whole


@dataclass(frozen=True)
class Cache:
    """An entry is the JSON list [checksum, outcome], so that any damage to it shows."""

    folder: Path

    def save(self, key: str, outcome: str) -> None:
        write_whole(self.folder / f"{key}.json", _entry(key, outcome))

    def find(self, key: str) -> str | None:
        """The outcome as JSON, or None if the entry is missing or damaged."""
        try:
            entry = (self.folder / f"{key}.json").read_text("ascii", errors="replace")
        except FileNotFoundError:
            return None
        outcome = entry.partition(",")[2].removesuffix("]")
        return outcome if entry == _entry(key, outcome) else None


def _entry(key: str, outcome: str) -> str:
    return f"[{crc32((key + outcome).encode())},{outcome}]"
