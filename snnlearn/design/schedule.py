"""The trials that each subject gets. They depend on the seed alone, never on the model."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from snnlearn.design.design import Design, TrialKind
from snnlearn.design.notation import Phase

if TYPE_CHECKING:
    import xarray as xr

BASELINE_S = 0.5  # recorded before a trial's first cue
AFTERMATH_S = 1.0  # and after the design's latest outcome
ORDER, CHANCE, SUBJECT = range(3)  # independent random streams


@dataclass(frozen=True, eq=False)
class Schedule:
    """One group's trials, which is all that a model sees of a design."""

    group: str
    cues: tuple[str, ...]  # the whole design's
    salience: np.ndarray  # [cue]
    kinds: tuple[TrialKind, ...]
    kind: np.ndarray  # [subject, trial], a place in `kinds`
    outcome: np.ndarray  # [subject, trial], the size delivered
    subjects: np.ndarray  # [subject], counting from 1
    latest_outcome: float  # in the whole design, so that its groups share a time axis
    seed: int
    group_number: int
    start: Mapping[str, Any] = field(default_factory=dict)  # a trained subject's state, by cue
    by_subject: Mapping[str, np.ndarray] = field(default_factory=dict)  # parameters, when fitting

    @property
    def present(self) -> np.ndarray:
        """[kind, cue]: is the cue part of that kind of trial?"""
        table = [[cue in onsets for cue in self.cues] for onsets in (k.onsets for k in self.kinds)]
        return np.array(table, bool).reshape(len(self.kinds), len(self.cues))

    @property
    def learns(self) -> np.ndarray:
        """[kind]: false for probes."""
        return np.array([not kind.type.is_probe for kind in self.kinds])

    def step_edges(self, step_s: float) -> np.ndarray:
        """The edges of the steps in which a trial is recorded. One of them is time zero."""
        first, last = -BASELINE_S / step_s, (self.latest_outcome + AFTERMATH_S) / step_s
        return (np.arange(np.floor(first + 1e-9), np.ceil(last - 1e-9) + 1) * step_s).round(9)

    def only(self, subjects: slice) -> "Schedule":
        rows = {name: getattr(self, name)[subjects] for name in ("kind", "outcome", "subjects")}
        return replace(self, **rows)

    def starting(self, name: str, naive: np.ndarray) -> np.ndarray:
        """[cue, ...]: the trained subject's state, filled out with `naive` where it has none."""
        state = np.array(naive, float)
        if name in self.start:
            shared = tuple(map(slice, np.minimum(state.shape, self.start[name].shape)))
            np.copyto(
                state[shared], self.start[name][shared], where=~np.isnan(self.start[name][shared])
            )
        return state

    def subject_seeds(self, row: int) -> np.random.SeedSequence:
        """For a model's own randomness in one subject."""
        key = (self.group_number, SUBJECT, int(self.subjects[row]))
        return np.random.SeedSequence(self.seed, spawn_key=key)


def draw_schedules(
    design: Design, subjects: int, seed: int, start: "xr.Dataset | None" = None
) -> list[Schedule]:
    """A schedule per group. Adding subjects changes nothing for the earlier ones."""
    cues, state = design.cues, {}
    if start is not None:  # cues that the new design lacks are kept, for the design after it
        cues = tuple(dict.fromkeys([*cues, *map(str, start["cue"].to_numpy())]))
        state = {str(name): a.to_numpy() for name, a in start.reindex(cue=list(cues)).items()}
    kinds_by_group = [tuple(design.kinds(group)) for group in design.groups]
    latest_outcome = max(kind.outcome_time for kinds in kinds_by_group for kind in kinds)
    schedules = []
    for number, (group, kinds) in enumerate(zip(design.groups, kinds_by_group, strict=True)):
        size = np.array([kind.type.size for kind in kinds])
        probability = np.array([kind.type.probability for kind in kinds])
        places = {(kind.phase, kind.type): place for place, kind in enumerate(kinds)}
        orders, outcomes = [], []
        for place, phase in enumerate(design.phases(group)):
            entries = np.array([places[place + 1, type] for type in phase.types], int)
            order = entries[_order(phase, subjects, _stream(seed, number, ORDER, place))]
            chance = _stream(seed, number, CHANCE, place).random(order.shape)
            orders.append(order)
            outcomes.append(np.where(chance < probability[order], size[order], 0.0))
        schedules.append(
            Schedule(
                group=group,
                cues=cues,
                salience=np.array([design.salience_of(cue) for cue in cues]),
                kinds=kinds,
                kind=np.hstack(orders),
                outcome=np.hstack(outcomes),
                subjects=np.arange(1, subjects + 1),
                latest_outcome=latest_outcome,
                seed=seed,
                group_number=number,
                start=state,
            )
        )
    return schedules


def _stream(seed: int, *key: int) -> np.random.Generator:
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=key))


def _order(phase: Phase, subjects: int, random: np.random.Generator) -> np.ndarray:
    """[subject, trial]: places in the phase's list of trial types."""
    order = np.repeat(np.arange(len(phase.types)), np.array(phase.counts, int))
    if phase.order == "shuffle":
        return order[np.argsort(random.random((subjects, len(order))), axis=1)]
    if phase.order == "even" and phase.counts:
        # Each type's trials stand at the middles of equal slices of the phase.
        middles = np.concatenate([(np.arange(count) + 0.5) / count for count in phase.counts])
        order = order[np.argsort(middles, kind="stable")]
    return np.broadcast_to(order, (subjects, len(order)))
