"""The plan cache."""

import operator
import os
import threading
from collections import OrderedDict
from collections.abc import Hashable

from ._recipe import Recipe

# More keeps more shapes ready, and holds more tables in host and GPU memory.
_DEFAULT_BYTES = 128 << 20
# About what an entry's key and Python objects take, so that plans without tables count too.
_ENTRY_BYTES = 2048

# Only changes take it. It is held across a fork, so that the child never finds a cache half changed.
_lock = threading.Lock()
os.register_at_fork(before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release)


def _size_of(recipe: Recipe) -> int:
    return _ENTRY_BYTES + (recipe.transform.memory_bytes if recipe.transform else 0)


class PlanCache:
    """The plans that were used last, up to `max_bytes` of tables and code. len() counts them."""

    def __init__(self, max_bytes: int = _DEFAULT_BYTES) -> None:
        self._recipes: OrderedDict[Hashable, Recipe] = OrderedDict()
        self._bytes = 0
        self._max_bytes = max_bytes

    def __len__(self) -> int:
        return len(self._recipes)

    @property
    def bytes(self) -> int:
        """What the plans hold now."""
        return self._bytes

    @property
    def max_bytes(self) -> int:
        """The bound. Setting it drops plans at once if need be, and 0 turns the cache off."""
        return self._max_bytes

    @max_bytes.setter
    def max_bytes(self, limit: int) -> None:
        if operator.index(limit) < 0:
            raise ValueError(f"max_bytes is {limit}, but must not be negative")
        self._max_bytes = limit
        self._shrink(limit)

    def clear(self) -> None:
        """Drop every plan. Work that is still queued completes."""
        self._shrink(0)

    def _find(self, key: Hashable) -> Recipe | None:
        try:
            self._recipes.move_to_end(key)
            return self._recipes[key]
        except KeyError:
            return None

    def _keep(self, key: Hashable, recipe: Recipe) -> Recipe:
        with _lock:
            if key not in self._recipes and _size_of(recipe) <= self._max_bytes:
                self._recipes[key] = recipe
                self._bytes += _size_of(recipe)
        self._shrink(self._max_bytes)
        return recipe

    def _shrink(self, limit: int) -> None:
        with _lock:
            while self._bytes > limit:
                self._bytes -= _size_of(self._recipes.popitem(last=False)[1])


plan_cache = PlanCache()
