"""From a description to the vehicle in traffic video."""

import sys
from types import ModuleType
from typing import Any


class _CallablePackage(ModuleType):
    """Once imported, this package hides the function `vmmr_data.search`, so it must act as one."""

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        from vmmr_data.search.stage import search

        return search(*arguments, **keywords)


sys.modules[__name__].__class__ = _CallablePackage
