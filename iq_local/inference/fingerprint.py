"""The hashes of weights, by which heads, verdicts and vectors are keyed."""

import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from iq_local.errors import SetupError
from iq_local.inference.files import digest, sha256, staged, stamp


def model_facts(path: Path, folder: Path) -> tuple[str, int]:
    """Its identity and its count of layers. A file that was not seen before is tried first."""

    def compute() -> str:
        command = [sys.executable, "-P", "-m", "iq_local.inference.probe", str(path)]
        tried = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace"
        )
        if tried.returncode:
            cause = tried.stderr.strip()[-300:] if tried.returncode == 1 else "llama.cpp crashed"
            raise SetupError(
                f"{path} is not a usable GGUF file ({cause}). Remove it, and get it again or run "
                "`iq setup`."
            )
        return tried.stdout.strip()

    identity, layers = _remembered(folder, [path], compute, "gguf").split()
    return identity, int(layers)


def embedder_identity(path: Path, folder: Path) -> str:
    weights = sorted(path.glob("*.safetensors")) or sorted(path.glob("*.bin"))
    if not weights:
        raise SetupError(f"{path} holds no weights. Name a sentence-transformers model's folder.")
    return _remembered(folder, weights, lambda: digest(*map(sha256, weights)), "embedder")


def _remembered(folder: Path, files: list[Path], compute: Callable[[], str], sort: str) -> str:
    note = folder / "fingerprints" / digest(sort, *map(stamp, files))
    if note.is_file() and (identity := note.read_text()):
        return identity
    identity = compute()
    with suppress(OSError), staged(note) as partial:
        partial.write_text(identity)
    return identity
