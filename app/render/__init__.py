"""Arrays to pictures, figures and movies. Nothing here needs Qt or a display."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
