"""The paper's two confidences and its entropy, from counted evidence."""

from collections.abc import Iterable
from datetime import datetime
from math import log2

from iq_local.schema.profile import now
from iq_local.settings import Settings


def content_confidence(coverage: float, strength: float, specificity: float) -> float:
    return round((coverage + strength + specificity) / 3, 3)


def scope_confidence(coverage: float, consistency: float) -> float:
    return round((coverage + consistency) / 2, 3)


def fading(days: float, settings: Settings) -> float:
    return float(0.5 ** (max(days, 0) / settings.half_life_days))


def freshness(at: datetime, settings: Settings) -> float:
    return fading((now() - at).total_seconds() / 86_400, settings)


def entropy(chances: Iterable[float]) -> float:
    """In bits. For the chances p and 1 - p, this is the paper's formula."""
    return -sum(p * log2(p) for p in chances if p > 0)
