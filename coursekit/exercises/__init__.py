"""The exercise checker, and one module of exercises for each lecture.

The names load on first use, so that `progress` need not wait for numpy.
"""

from typing import TYPE_CHECKING

import lazy_loader

if TYPE_CHECKING:
    from coursekit.exercises.choices import Choice as Choice
    from coursekit.exercises.diagnoses import PENALISED_INTERCEPT as PENALISED_INTERCEPT
    from coursekit.exercises.formulas import Formula as Formula
    from coursekit.exercises.functions import SOLVERS as SOLVERS
    from coursekit.exercises.functions import Function as Function
    from coursekit.exercises.steps import Steps as Steps
    from coursekit.exercises.task import Exercise as Exercise
    from coursekit.exercises.values import Value as Value

__getattr__, __dir__, __all__ = lazy_loader.attach(
    __name__,
    submod_attrs={
        "choices": ["Choice"],
        "diagnoses": ["PENALISED_INTERCEPT"],
        "formulas": ["Formula"],
        "functions": ["SOLVERS", "Function"],
        "steps": ["Steps"],
        "task": ["Exercise"],
        "values": ["Value"],
    },
)
