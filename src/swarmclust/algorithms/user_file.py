"""An algorithm in the user's own file, named as "file.py:Class"."""

import ast
import hashlib
import sys
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from traceback import walk_tb
from types import ModuleType
from typing import Any

from swarmclust.checks import check_name


@dataclass(frozen=True)
class UserFile:
    """The file as it was read once. It travels to the workers, which need not see the disk."""

    file: str
    name: str
    source: bytes

    @classmethod
    def read(cls, spec: str) -> "UserFile":
        file, _, name = spec.rpartition(":")
        if not file.endswith(".py"):
            raise ValueError(f"Name the class too, as in {spec}:MyAlgorithm.")
        if not (path := Path(file).expanduser()).is_file():
            raise ValueError(f"There is no algorithm file {file}.")
        return cls(str(path), name, path.read_bytes())

    def load(self) -> Any:
        """Run the file afresh, so that no state passes from one run to the next."""
        module = ModuleType(f"swarmclust_user_{hashlib.sha256(self.source).hexdigest()[:16]}")
        module.__file__ = self.file
        sys.modules[module.__name__] = module  # where dataclasses look up their annotations
        try:
            exec(compile(self.source, self.file, "exec", dont_inherit=True), vars(module))
        except (Exception, SystemExit) as error:
            message = f"Cannot load {self.file}: {explain(error, self)}."
            if isinstance(error, ModuleNotFoundError):
                message += " Install it, or add its folder to PYTHONPATH."
            raise ValueError(message) from error
        if not hasattr(module, self.name):
            classes = {name: c for name, c in vars(module).items() if isinstance(c, type)}
            found = [name for name, value in classes.items() if hasattr(value, "search")]
            check_name(f"algorithm in {self.file}", self.name, found)
        return getattr(module, self.name)

    def fingerprint(self) -> str | None:
        """What a cached run depends on: this text, and the installed libraries that it imports.

        None if it imports other modules of the user's, whose changes cannot all be seen.
        """
        imported = set()
        for node in ast.walk(ast.parse(self.source)):
            if isinstance(node, ast.Import):
                imported |= {alias.name.partition(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and node.module:
                imported.add(node.module.partition(".")[0])
        stamps = [self.name]
        for name in sorted(imported - sys.stdlib_module_names - {"swarmclust", "numpy", "scipy"}):
            spec = None if name == "__main__" else find_spec(name)
            if not spec or not _installed(spec.origin or ""):
                return None
            stamps.append(f"{name} {Path(spec.origin or '').stat().st_mtime_ns}")
        return hashlib.sha256(self.source + repr(stamps).encode()).hexdigest()


def explain(error: BaseException, algorithm: Any) -> str:
    """An error in one line, with the place in the user's code."""
    if isinstance(error, SyntaxError):
        return f"{type(error).__name__}: {error}"  # which names its own place
    message = " ".join(str(error).split()).removesuffix(".")[:500]
    kind = type(error).__name__
    return (f"{kind}: {message}" if message else kind) + _place(error, algorithm)


def _place(error: BaseException, algorithm: Any) -> str:
    """The error's last line in the file that defines `algorithm`, as " (file, line 3: code)"."""
    if isinstance(algorithm, UserFile):
        file = algorithm.file
        lines = algorithm.source.splitlines()
    else:
        code = getattr(getattr(algorithm, "search", None), "__code__", None)
        file = code.co_filename if code else ""
        lines = []
    frames = walk_tb(error.__traceback__)
    numbers = [number for frame, number in frames if number and frame.f_code.co_filename == file]
    if not numbers:
        return ""
    text = b"".join(lines[numbers[-1] - 1 : numbers[-1]]).decode(errors="replace").strip()[:200]
    place = f"{Path(file).name}, line {numbers[-1]}"
    return f" ({place}: {text})" if text else f" ({place})"


def load_class(spec: str) -> Any:
    return UserFile.read(spec).load()


def _installed(file: str) -> bool:
    return bool({"site-packages", "dist-packages"} & set(Path(file).parts))
