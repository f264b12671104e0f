"""Putting as many of the model's layers on the GPU as fit, and the rest on the CPU."""

import logging
from contextlib import suppress
from pathlib import Path

from iq_local.errors import SetupError
from iq_local.inference import llama

notices = logging.getLogger("iq_local")


def load(path: Path, threads: int, wanted: int, layers: int) -> llama.Context:
    """`wanted` is -1 for all of the model's `layers`. Its output counts as one more."""
    if wanted > 0 and not llama.has_gpu():
        notices.warning("No GPU backend was found, so the model runs on the CPU. See `iq doctor`.")
    most = 0 if not llama.has_gpu() else layers + 1 if wanted < 0 else min(wanted, layers + 1)
    # Only an attempt tells what fits, with the cache and the compute buffers.
    for count in range(most, 0, -max(layers // 12, 1)):
        with suppress(SetupError):
            context = llama.Context(path, threads, count)
            if count < most:
                notices.warning(
                    "Only %d of %d layers fit the GPU; the CPU runs the rest.", count, most
                )
            return context
    if most:
        notices.warning("The model does not fit the GPU, so it runs on the CPU.")
    return llama.Context(path, threads, 0)
