"""Finds a model's files: in a folder, in the local cache, or on the Hugging Face Hub."""

import io
import json
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

from semie.errors import SemieError

_HUB_NAME = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?", re.ASCII)
_SMALL_FILES = {".json", ".txt", ".model", ".jinja", ".tiktoken"}
_MODULE_FOLDER = re.compile(r"\d+_\w+")  # a sentence-transformers module, such as 1_Pooling
_AUTO_MAP = re.compile(r'"auto_map"\s*:\s*(\{[^}]*\}|\[[^]]*\])')


@dataclass(frozen=True)
class Download:
    """The progress of a model's download."""

    model: str
    done: int  # bytes
    total: int

    def __str__(self) -> str:
        return f"Downloading {self.model}: {self.done / 1e6:,.0f} of {self.total / 1e6:,.0f} MB"


DownloadListener = Callable[[Download], None]


def model_folder(name: str, progress: DownloadListener | None = None, with_code: bool = False) -> Path:
    """Returns the folder that holds the model, and downloads it if needed. A cached model needs no network."""
    if not name.strip():
        raise SemieError("No model is named. Give a name on the Hugging Face Hub, or a folder.")
    if len(name) < 256 and Path(name).expanduser().is_dir():
        return Path(name).expanduser()
    if not _HUB_NAME.fullmatch(name):
        raise SemieError(
            f"{name!r:.100} is neither a folder nor a model name like HuggingFaceTB/SmolLM2-360M-Instruct."
        )
    return cached_folder(name, with_code) or _download(name, progress, with_code)


def cached_folder(name: str, with_code: bool = False) -> Path | None:
    """Returns the model's folder in the local cache, or None if it is absent or incomplete.

    The files are checked here, because huggingface_hub cannot tell offline whether a download was interrupted.
    """
    from huggingface_hub import try_to_load_from_cache

    try:
        config = try_to_load_from_cache(name, "config.json")
    except ValueError:
        return None
    if not isinstance(config, str):
        return None
    folder = Path(config).parent
    if with_code and _lacks_code(folder):
        return None
    index = next(folder.glob("*.index.json"), None)
    shards = set(json.loads(index.read_text())["weight_map"].values()) if index else set()
    has_weights = any(folder.glob("*.safetensors")) or any(folder.glob("pytorch_model*.bin"))
    has_tokenizer = any(any(folder.glob(pattern)) for pattern in ("tokenizer*", "vocab*", "*.model"))
    return folder if has_weights and has_tokenizer and all((folder / shard).exists() for shard in shards) else None


def _lacks_code(folder: Path) -> bool:
    """Returns whether a module is missing that the model or its tokenizer names, or that one of those imports."""
    texts = [file.read_text(errors="replace") for file in (*folder.glob("*config.json"), *folder.glob("*.py"))]
    named = [name for text in texts for names in _AUTO_MAP.findall(text) for name in re.findall(r'"(\w+)\.\w+"', names)]
    imported = [name for text in texts for name in re.findall(r"(?m)^from \.(\w+) import", text)]
    return not all((folder / f"{name}.py").exists() for name in named + imported)


def _download(name: str, progress: DownloadListener | None, with_code: bool) -> Path:
    """Downloads a model file by file, and returns its folder.

    `snapshot_download` is not used because it works in threads, so Ctrl-C would wait for the weights to arrive.
    """
    from huggingface_hub import HfApi, hf_hub_download

    try:
        files = _needed([file.rfilename for file in HfApi().model_info(name, timeout=20).siblings or []], with_code)
        if "config.json" not in files or not any(file.endswith((".safetensors", ".bin")) for file in files):
            raise SemieError(f"{name} holds no transformers model: it lacks a config.json or weights.")
        sizes = [hf_hub_download(name, file, dry_run=True).file_size or 0 for file in files]
        total, done = sum(sizes), 0
        for file, size in zip(files, sizes, strict=True):
            bar = _bar(Download(name, done, total), size, progress or (lambda download: None))
            path = hf_hub_download(name, file, tqdm_class=bar)
            done += size
    except SemieError:
        raise
    except Exception as error:
        raise SemieError(_explain(name, error)) from error
    if progress:
        progress(Download(name, total, total))
    return Path(path).parent


def _needed(files: Sequence[str], with_code: bool) -> list[str]:
    """Returns the files to download, with the weights in one format only.

    The weights come last, so that a cache which has them has everything.
    """
    paths = [PurePosixPath(file) for file in files]
    paths = [path for path in paths if len(path.parts) == 1 or _MODULE_FOLDER.fullmatch(path.parts[0])]
    suffixes = _SMALL_FILES | ({".py"} if with_code else set())
    weights = [path for path in paths if path.suffix == ".safetensors" and not path.name.startswith("consolidated")]
    other_index = "pytorch_model.bin.index.json" if weights else ""
    weights = weights or [path for path in paths if path.match("pytorch_model*.bin")]
    small = [path for path in paths if path.suffix in suffixes and path.name != other_index]
    return [str(path) for path in small + sorted(weights, key=lambda path: -len(path.parts))]


def _bar(start: Download, size: int, progress: DownloadListener) -> Any:
    """Returns a tqdm class that reports to `progress` instead of drawing."""
    from tqdm import tqdm

    class Bar(tqdm):
        furthest = 0  # shared, since a download through Xet makes two bars that differ

        def __init__(self, *, initial: int = 0, total: int | None = None, **unused: Any) -> None:
            super().__init__(initial=initial, total=total, file=io.StringIO(), disable=False)

        def display(self, *unused: Any, **unused_too: Any) -> None:
            Bar.furthest = max(Bar.furthest, min(size, int(self.n)))
            progress(Download(start.model, start.done + Bar.furthest, start.total))

    return Bar


def _explain(name: str, error: Exception) -> str:
    from huggingface_hub.errors import GatedRepoError, HFValidationError, RepositoryNotFoundError

    cause = error.__cause__ if getattr(error.__cause__, "response", None) is not None else error
    status = getattr(getattr(cause, "response", None), "status_code", None)
    if isinstance(cause, GatedRepoError):
        return f"{name} is gated: accept its licence at huggingface.co/{name}, then sign in with `hf auth login`."
    if isinstance(cause, RepositoryNotFoundError | HFValidationError) or status == 404:
        return f"There is no model {name} on the Hugging Face Hub, and no such folder. Check the name, or sign in."
    if status in (401, 403):
        return (
            f"The Hugging Face Hub refused {name} (HTTP {status}). Check the name; if it is gated, run `hf auth login`."
        )
    if status:
        return f"The Hugging Face Hub answered HTTP {status} for {name}. Try again later."
    if (isinstance(error, OSError) and error.filename) or getattr(error, "errno", None) == 28:
        return f"Cannot store {name}: {getattr(error, 'strerror', error)}."
    return f"{name} is not downloaded yet, and the Hugging Face Hub cannot be reached. Check the network."
