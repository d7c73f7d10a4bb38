"""From a model's signals to fMRI regressors. Every signal here is simulated."""

from snnlearn.imaging.bold import events, regressors
from snnlearn.imaging.replay import replay

__all__ = ["events", "regressors", "replay"]
