"""The optimisation and statistics behind machine learning: `import coursekit as ck`.

`__init__.pyi` lists the names, so that editors can complete them. Each loads on first use, and
lecture 1 waits for neither scikit-learn nor numba.
"""

import lazy_loader

from coursekit.exercises.cells import explain_errors as _explain_errors

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

_explain_errors()  # Here, because an answer can raise before its cell reaches `ck.exercise`.
