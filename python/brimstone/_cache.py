"""The plan cache.

It has no lock and no exact running total. Each change is one operation on one dictionary, which Python does not
interrupt, so another thread, a signal handler, a KeyboardInterrupt or a fork finds it whole wherever it arrives.
"""

import itertools
import operator
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from ._arrays import Array
from ._devices import trim_devices
from ._nodes import Node

# More keeps more shapes ready, and holds more tables in host and GPU memory.
_DEFAULT_BYTES = 128 << 20

# A full cache frees up to this part of itself more than it must: less keeps more plans, and counts them more often.
_SLACK = 1 / 32


_clock = itertools.count()
_Key = TypeVar("_Key", bound=Hashable)


@dataclass(slots=True, eq=False)
class CallPlan:
    """All that a call needs once its arguments and the layout of its arrays are known."""

    key: Hashable
    run: Callable[..., None]  # takes the output, then the operands
    allocate: Callable[[], Array]  # makes a result
    # An operand's position, and the distances in bytes from it to `out` at which it must be copied first.
    overlaps: Sequence[tuple[int, range]]
    shape: tuple[int, ...]
    node: Node
    memory_bytes: int
    last_use: int = 0


class PlanCache:
    """The plans that were used last, up to `max_bytes`, and the latest even if it is larger. len() counts them."""

    def __init__(self, max_bytes: int = _DEFAULT_BYTES) -> None:
        self._plans: dict[Hashable, CallPlan] = {}
        self._max_bytes = max_bytes
        # Counting takes time for every plan, so it waits until enough bytes have been added to use up the room.
        self._added = 0
        self._may_add = 0

    def __reduce__(self) -> tuple[type, tuple[int]]:
        """A copy starts empty."""
        return PlanCache, (self._max_bytes,)

    def __len__(self) -> int:
        return len(self._plans)

    @property
    def bytes(self) -> int:
        """What the plans hold now, on the host and on GPUs."""
        return sum(map(operator.attrgetter("memory_bytes"), list(self._plans.values())))

    @property
    def max_bytes(self) -> int:
        """The bound. Setting it drops plans at once if need be, and 0 turns the cache off."""
        return self._max_bytes

    @max_bytes.setter
    def max_bytes(self, limit: int) -> None:
        if operator.index(limit) < 0:
            raise ValueError(f"max_bytes is {limit}, but must not be negative")
        self._max_bytes = limit
        self._evict(spared=0)

    def clear(self) -> None:
        """Drop every plan, and free the workspace that devices keep between calls. Queued work completes."""
        self._plans = {}
        trim_devices()

    def _get(self, key: _Key, make: Callable[[_Key], CallPlan]) -> CallPlan:
        plan = self._plans.get(key)
        if plan is not None:
            plan.last_use = next(_clock)
            return plan
        plan = make(key)
        plan.last_use = next(_clock)
        if self._max_bytes:
            self._added += plan.memory_bytes  # before and after, so that no interrupt or other thread can miss it
            self._plans[key] = plan
            self._added += plan.memory_bytes
            if self._added > self._may_add:
                self._evict(spared=1)
        return plan

    def _evict(self, spared: int) -> None:
        added = self._added
        room = self._max_bytes - self.bytes
        by_age = sorted(self._plans.values(), key=operator.attrgetter("last_use")) if room < 0 else []
        for plan in by_age[: len(by_age) - spared]:
            if room >= 0 and room + plan.memory_bytes > _SLACK * self._max_bytes:
                break
            self._plans.pop(plan.key, None)
            room += plan.memory_bytes
        self._may_add = added + room


plan_cache = PlanCache()
