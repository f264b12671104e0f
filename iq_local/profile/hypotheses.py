"""Weighing the hypotheses (content, scope) on one content against evidence, in order of time.

The state is a probability for each scope ("the user checks this for just these things"), and a
last one for "this is no lasting interest". Tastes change, so some of it drifts back to the prior.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from iq_local.profile.confidence import fading
from iq_local.schema.profile import Answer
from iq_local.settings import Settings

Chances = NDArray[np.float64]


class Observation(NamedTuple):
    days: float
    """Since the observation before."""
    relevance: Chances
    """How far it bears on each hypothesis. What is not put to the test does not drift."""
    likelihood: Chances


def weigh(prior: Chances, observations: Iterable[Observation], settings: Settings) -> Chances:
    """The state after each observation, one to a row."""
    state, states = prior, []
    for days, relevance, likelihood in observations:
        standing = state * (1 - settings.drift * relevance) * fading(days, settings)
        state = (standing + (1 - standing.sum()) * prior) * likelihood
        state = state / state.sum()
        states.append(state)
    return np.array(states)


def task_likelihood(outcome: str, holds: Chances, by_chance: float, settings: Settings) -> Chances:
    """`holds` is each hypothesis's chance that the user checks the content for the task's thing."""
    if_held, if_not = {
        "kept": (settings.keep_rate, by_chance),
        "rejected": (settings.slip_rate, 1),
        "untouched": (settings.untouched_rate, 1),
        "silent": (1 - settings.keep_rate, 1 - by_chance),
    }[outcome]
    return if_not + holds * (if_held - if_not)


def answer_likelihood(answer: Answer, scopes: list[str], settings: Settings) -> Chances:
    slip = settings.slip_rate
    if answer.reply == "never":
        return np.array([*(slip / 10 for _ in scopes), 1])
    if answer.reply == "narrow":
        return np.array([*(slip if scope in answer.offered else 0.5 for scope in scopes), 1])
    return np.array([*(1 if scope == answer.scope else slip / 10 for scope in scopes), slip / 100])
