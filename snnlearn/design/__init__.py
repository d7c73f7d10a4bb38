"""What happens to the subjects: the notation, the design file, and the trials drawn from them."""

from snnlearn.design.design import Design, Timing, TrialKind
from snnlearn.design.schedule import Schedule, draw_schedules

__all__ = ["Design", "Schedule", "Timing", "TrialKind", "draw_schedules"]
