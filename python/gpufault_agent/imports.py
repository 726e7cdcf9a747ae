"""Runs code around the import of a module, whenever the program gets to it."""

import sys
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType


class _Finder:
    def __init__(self) -> None:
        self.hooks: dict[str, tuple[Callable[[], None], Callable[[ModuleType], None]]] = {}

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name not in self.hooks:
            return None
        others = (finder for finder in sys.meta_path if finder is not self)
        spec = next(filter(None, (other.find_spec(name, path, target) for other in others)), None)
        # A script of the user's may have a framework's name, but it is no package.
        if not spec or not spec.origin or not spec.loader or not spec.parent:
            return spec
        (before, after), execute = self.hooks[name], spec.loader.exec_module

        def execute_with_hooks(module: ModuleType) -> None:
            if module.__name__ != name:  # the loader of an archive serves all its modules
                return execute(module)
            before()
            execute(module)
            after(module)

        spec.loader.exec_module = execute_with_hooks  # type: ignore[method-assign]
        return spec


_finder = _Finder()


def around(
    name: str, *, after: Callable[[ModuleType], None], before: Callable[[], None] = lambda: None
) -> None:
    """`name` is a package, or a module in one. If it is imported already, `after` runs now."""
    if module := sys.modules.get(name):
        after(module)
        return
    if not _finder.hooks:
        sys.meta_path.insert(0, _finder)
    _finder.hooks[name] = before, after
