"""Homework that is marked from recorded results, so that no submission is ever run.

A sheet imports the names below. A student's notebook needs only `student.Homework`.
"""

from coursekit.marking.sheet import Part, Problem, Written
from coursekit.marking.typeset import table, tex

__all__ = ["Part", "Problem", "Written", "table", "tex"]
