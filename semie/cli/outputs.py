"""The check that a command makes of a file before it writes there."""

from pathlib import Path

from semie.errors import SemieError
from semie.files import check_writable


def check_output(path: Path, *inputs: str | Path) -> None:
    """No output may be an input, by whatever name or link."""
    for source in (Path(name).expanduser() for name in inputs):
        if path.exists() and source.is_file() and path.samefile(source):
            raise SemieError(f"Writing {path} would overwrite an input. Choose another name.")
    check_writable(path)
