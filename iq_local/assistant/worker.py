"""Learning off the main thread, so that no request waits for it."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor

from iq_local.errors import IqError


class Worker:
    def __init__(self) -> None:
        self._pool = ThreadPoolExecutor(1, "iq-learning")
        self._errors: dict[str, None] = {}

    def submit(self, job: Callable[[], None]) -> None:
        self._pool.submit(job).add_done_callback(self._note)

    def errors(self) -> list[str]:
        """What has gone wrong since the last call, each once."""
        errors, self._errors = self._errors, {}
        return list(errors)

    def close(self) -> None:
        self._pool.shutdown()

    def _note(self, job: Future[None]) -> None:
        if error := job.exception():
            fault = f"Learning failed ({type(error).__name__}). The record is kept."
            self._errors[str(error) if isinstance(error, IqError) else fault] = None
