"""Fits rate models to trial-by-trial responses, by maximum likelihood."""

from snnlearn.fitting.estimation import Fit, fit

__all__ = ["Fit", "fit"]
