"""Every phenomenon that the models should show, with the criterion for each."""

from snnlearn.scorecard.phenomenon import Phenomenon
from snnlearn.scorecard.scoring import PHENOMENA, figure, score

__all__ = ["PHENOMENA", "Phenomenon", "figure", "score"]
