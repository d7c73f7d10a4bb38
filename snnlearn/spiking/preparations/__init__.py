"""Spiking experiments that need no design. Loading one of them imports Brian2."""

from snnlearn.spiking.importing import import_brian2_quietly

import_brian2_quietly()
