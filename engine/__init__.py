"""The science of Hopscape and its files. Nothing here imports Qt or a plotting library.

Names load on first use, so that a command pays only for the libraries that it needs.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
