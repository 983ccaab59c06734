"""Copies of one photo: found by features, proven by alignment, gathered round the best."""

# usearch's Linux wheel carries a C++ runtime of its own. If that starts before the system's, other
# libraries crash when they format a number; so a library that starts the system's comes first.
import onnxruntime  # noqa: F401
