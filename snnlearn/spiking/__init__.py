"""Brian2 networks, and parts for your own. Brian2 is imported only when one of them is needed."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
