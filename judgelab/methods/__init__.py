"""The answers to the lessons' tasks, and nothing else. Each lesson has a module of its name."""

from pkgutil import iter_modules

__all__ = [module.name for module in iter_modules(__path__)]
