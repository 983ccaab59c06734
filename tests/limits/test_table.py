from pathlib import Path

import pytest
from limits.table import MEMORY, ROWS


def test_every_row_is_tried():
    tests = "".join(file.read_text("utf-8") for file in Path(__file__).parent.glob("test_*.py"))
    untried = [limit for limit in ROWS if f'"{limit}"' not in tests]
    assert ROWS and not untried, untried


def test_the_memory_cap_holds():
    with pytest.raises(MemoryError):
        bytearray(2 * MEMORY)
