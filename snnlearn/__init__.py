"""One conditioning design through Rescorla-Wagner, TD learning and a spiking dopamine circuit."""

import lazy_loader

# The public names are listed in __init__.pyi. Each loads on first use, so that --help is quick.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
