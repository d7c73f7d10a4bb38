"""What the course's notebooks call: checks on students' code, and the live equations."""

from snnlearn.lessons.checking import check
from snnlearn.lessons.equations import equations

__all__ = ["check", "equations"]
