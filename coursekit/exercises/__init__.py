"""The exercise checker, and one module of exercises for each lecture."""

from coursekit.exercises.choices import Choice, Steps
from coursekit.exercises.diagnoses import PENALISED_INTERCEPT
from coursekit.exercises.formulas import Formula
from coursekit.exercises.functions import Function
from coursekit.exercises.task import Exercise
from coursekit.exercises.values import Value

__all__ = ["PENALISED_INTERCEPT", "Choice", "Exercise", "Formula", "Function", "Steps", "Value"]
