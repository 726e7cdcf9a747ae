"""Runs code around the import of a module, whenever the program gets to it."""

import sys
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, ExitStack
from importlib.machinery import ModuleSpec
from types import ModuleType

Hook = Callable[[], AbstractContextManager[object]]


class _Finder:
    def __init__(self) -> None:
        self.hooks: dict[str, list[Hook]] = {}

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name not in self.hooks:
            return None
        others = (one for one in sys.meta_path if one is not self and hasattr(one, "find_spec"))
        spec = next(filter(None, (other.find_spec(name, path, target) for other in others)), None)
        # A script of the user's may have a framework's name, but it is no package.
        if not spec or not spec.origin or not spec.loader or not spec.parent:
            return spec
        execute = spec.loader.exec_module

        def execute_in_hooks(module: ModuleType) -> None:
            with ExitStack() as stack:
                # The loader of an archive serves all its modules.
                for hook in self.hooks[name] if module.__name__ == name else []:
                    stack.enter_context(hook())
                execute(module)

        spec.loader.exec_module = execute_in_hooks  # type: ignore[method-assign]
        return spec


_finder = _Finder()


def around(name: str, hook: Hook) -> None:
    """Imports of `name`, which is a package or a module in one, will run inside `with hook():`."""
    if not _finder.hooks:
        sys.meta_path.insert(0, _finder)
    _finder.hooks.setdefault(name, []).append(hook)
