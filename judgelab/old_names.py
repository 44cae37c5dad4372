"""Keep released import paths and names working after they have moved.

Each package has one table, in its `moves.py`. An entry is one of:

    "old.module": "new.module"             a module, or a package with all that is in it
    "new.module:Old": "home.module:New"    a name that the module no longer has
"""

import sys
from collections.abc import Callable, Mapping, Sequence
from functools import wraps
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import find_spec
from pkgutil import resolve_name
from types import CodeType, ModuleType
from typing import Any, ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")


def keep_working(moves: Mapping[str, str]) -> None:
    """Make every old path and name in this table importable."""
    sys.meta_path.insert(0, _Finder(moves))


def renamed_parameters(**new_names: str) -> Callable[[Callable[P, T]], Callable[P, T]]:
    """Let a function still be called with these old keywords, given as old="new"."""

    def decorate(function: Callable[P, T]) -> Callable[P, T]:
        @wraps(function)
        def call(*args: Any, **keywords: Any) -> T:
            return function(*args, **{new_names.get(k, k): v for k, v in keywords.items()})

        vars(call)["renamed_parameters"] = new_names
        return call

    return decorate


class _Finder(MetaPathFinder):
    def __init__(self, moves: Mapping[str, str]) -> None:
        self._modules = {old: new for old, new in moves.items() if ":" not in old}
        self._names: dict[str, dict[str, str]] = {}
        for old in moves.keys() - self._modules.keys():
            module, name = old.split(":")
            self._names.setdefault(module, {})[name] = moves[old]

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        package, _, last = name.rpartition(".")
        inherited = package in self._modules and f"{self._modules[package]}.{last}"
        if (new := self._modules.get(name, inherited)) and (found := find_spec(new)):
            is_package = found.submodule_search_locations is not None
            return ModuleSpec(name, _Alias(found), origin=found.origin, is_package=is_package)
        if name in self._names and (spec := PathFinder.find_spec(name, path)) and spec.origin:
            spec.loader = _WithOldNames(name, spec.origin, self._names[name])
            return spec
        return None


class _Alias(Loader):
    def __init__(self, new: ModuleSpec) -> None:
        self._new = new

    def exec_module(self, module: ModuleType) -> None:
        real = import_module(self._new.name)
        if hasattr(real, "__path__"):
            # Not the package itself: `from old import x` must look x up under the old name.
            vars(module)["__getattr__"] = lambda name: getattr(real, name)
        else:
            sys.modules[module.__name__] = real

    def get_code(self, _old: str) -> CodeType | None:
        """Return the new module's code, for `python -m old.module`."""
        return SourceFileLoader(self._new.name, str(self._new.origin)).get_code(self._new.name)


class _WithOldNames(SourceFileLoader):
    def __init__(self, name: str, path: str, homes: Mapping[str, str]) -> None:
        super().__init__(name, path)
        self._homes = homes

    def exec_module(self, module: ModuleType) -> None:
        def old_name(name: str) -> Any:
            if name not in self._homes:
                raise AttributeError(f"module {module.__name__!r} has no attribute {name!r}")
            return resolve_name(self._homes[name])

        vars(module)["__getattr__"] = old_name
        super().exec_module(module)
