"""Importing Brian2 on a user's behalf."""

import signal
import sys
from importlib import import_module


def import_brian2_quietly() -> None:
    """Its import takes over Ctrl-C and the exception hook, and so fails off the main thread."""
    if "brian2" not in sys.modules:
        from unittest.mock import patch

        with patch.object(signal, "signal"), patch.object(sys, "excepthook", sys.excepthook):
            import_module("brian2")
