"""Where a window that is a duration ends, given times of which some are wrong.

The clock follows the latest time, except for a *leap*: a step of more than the window's length,
which would empty the window. That may be a real gap or a mistyped year, and only later baskets can
tell. So one basket never makes the clock leap. It waits, stored but uncounted, and the clock leaps
if the next basket is far ahead too. Even then the leap is on trial: the old window's baskets stay,
and the clock goes back if more of the next baskets belong there than here. A clock that
lies in the future goes on trial again whenever a basket from the past comes.
"""

import time
from dataclasses import dataclass

import numpy as np

from sqlfim.packing import Array

#: Ticks before and after any basket's. A basket without a time has the first.
FIRST_TICK, LAST_TICK = -(2**62), 2**62
#: A leap stands once this many baskets have come after it.
TRIAL_BASKETS = 1000
#: So few baskets may all be strays. A stream's very first time is on trial until it has this many.
FEW_BASKETS = 10
_DAY = 86_400 * 10**6


@dataclass
class Clock:
    """Its fields are columns of `sqlfim_store.streams`."""

    clock: int
    #: The time of the last basket, if that was too far ahead to move the clock alone.
    waiting_tick: int | None = None
    #: During a trial: where the clock would go back to, and the baskets that fit here and there.
    rival_clock: int | None = None
    votes_for: int = 0
    votes_against: int = 0

    @property
    def earliest(self) -> int:
        """The earliest tick at which the window may yet come to end."""
        return self.clock if self.rival_clock is None else self.rival_clock

    def advance(self, ticks: Array, length: int) -> tuple[Array, Array, int]:
        """Follow some baskets through a window of `length`.

        Gives the clock after each, whether each is worth storing, and how many more are late.
        """
        clocks = np.maximum.accumulate(np.append(self.clock, ticks))
        undisputed = self.rival_clock is None and self.waiting_tick is None
        earliest = int(ticks.min(where=ticks > FIRST_TICK, initial=LAST_TICK))
        undisputed &= not self._is_doubtful_for(earliest)
        if undisputed and self.clock > FIRST_TICK and np.diff(clocks).max() <= length:
            self.clock = int(clocks[-1])
            in_time = ticks > clocks[1:] - length
            return clocks[1:], in_time, int(np.count_nonzero(~in_time))
        steps = [(*self._step(tick, length), self.clock) for tick in ticks.tolist()]
        stored, late, clocks = map(np.array, zip(*steps, strict=True))
        return clocks, stored, int(late.sum())

    def _step(self, tick: int, length: int) -> tuple[bool, int]:
        """Follow one basket. Gives whether to store it, and the change in the count of the late."""
        if tick == FIRST_TICK:
            return False, 1
        if self.clock == FIRST_TICK:
            self._leap(tick)
        elif tick > self.clock + length:
            self._far_ahead(tick, length)
        elif tick > self.clock - length:
            self._in_time(tick)
        else:
            return self._late(tick, length)
        return True, 0

    def _far_ahead(self, tick: int, length: int) -> None:
        if self.waiting_tick is None:
            self.waiting_tick = tick
            return
        earlier, later = sorted((self.waiting_tick, tick))
        self._leap(earlier)
        self._step(later, length)

    def _leap(self, tick: int) -> None:
        if self.rival_clock not in (None, FIRST_TICK) and self.votes_for < FEW_BASKETS:
            self.votes_for += 1  # from one stray to another: the way back stays the same
        else:
            self.rival_clock, self.votes_for, self.votes_against = self.clock, 1, 0
        self.clock, self.waiting_tick = tick, None

    def _in_time(self, tick: int) -> None:
        self.clock, self.waiting_tick = max(self.clock, tick), None
        if self.rival_clock is not None:
            self.votes_for += 1
            unrivalled = self.rival_clock == FIRST_TICK
            if self.votes_for >= (FEW_BASKETS if unrivalled else TRIAL_BASKETS):
                self._end_trial()

    def _late(self, tick: int, length: int) -> tuple[bool, int]:
        if self.rival_clock is None and self._is_doubtful_for(tick):
            self.rival_clock, self.votes_for = tick, FEW_BASKETS
        rival = self.rival_clock
        if rival is None or (rival > FIRST_TICK and abs(tick - rival) >= length):
            return False, 1
        self.rival_clock = max(rival, tick)
        if self.votes_against < self.votes_for:
            self.votes_against += 1
            return True, 1
        not_late_after_all = self.votes_against
        self.clock, self.waiting_tick = self.rival_clock, None
        self._end_trial()
        return True, -not_late_after_all

    def _is_doubtful_for(self, tick: int) -> bool:
        """Whether the clock is in the future, in any time zone, while this tick is not."""
        tomorrow = time.time_ns() // 1000 + _DAY
        return tick <= tomorrow < self.clock

    def _end_trial(self) -> None:
        self.rival_clock, self.votes_for, self.votes_against = None, 0, 0
