"""Scoring random guides ahead of their episodes, on a second core.

One fit on a small table is over before a sleeping thread wakes, so an episode's two subsets
cannot be shared out. But the guides are known in advance, and can be scored in blocks.
"""

import os
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from ...arrays import Floats, Indices, Mask
from ...draws import Draws
from ...problem import Problem
from .split import Split

_BLOCKS_AHEAD = 4


@dataclass
class _Block:
    inputs: Mask
    seeds: Indices
    scores: Future[Floats]


class Foresight:
    """A queue of blocks of guides. One thread scores them in order, and the caller helps."""

    def __init__(self, split: Split, problem: Problem, block_size: int) -> None:
        self._split, self._problem, self._block_size = split, problem, block_size
        self._worker, self._process = ThreadPoolExecutor(1, "marfs"), os.getpid()
        self._blocks: deque[_Block] = deque()
        self._next = 0  # the coming episode's place in the first block

    def plan(self, guides: Callable[[int], Mask], draws: Draws, episode: int) -> None:
        """Fill the queue. The arguments are those of `MlpReward.foresee`."""
        while len(self._blocks) < _BLOCKS_AHEAD and self._process == os.getpid():
            start = len(self._blocks) * self._block_size - self._next
            stop = start + self._block_size
            inputs = self._problem.encoding.inputs(guides(stop)[start:] | self._problem.keep)
            seeds = np.array([draws(episode + i).seed for i in range(start, stop)], np.intp)
            scores = self._worker.submit(self._split.scores, inputs, seeds)
            self._blocks.append(_Block(inputs, seeds, scores))

    def expects(self, inputs: Mask, seed: int) -> bool:
        """Whether this is a main subset with the next guide. If not, the plan is dropped."""
        if self._blocks and len(inputs) == 2 and self._process == os.getpid():
            block, place = self._blocks[0], self._next
            is_next = block.inputs[place].tobytes() == inputs[1].tobytes()
            if is_next and block.seeds[place] == seed and not block.scores.cancelled():
                return True
        self._blocks.clear()
        self._next = 0
        return False

    def scores(self, inputs: Mask) -> Floats:
        """The scores of an episode that it `expects`."""
        block, place = self._blocks[0], self._next
        main = self._split.scores(inputs[:1], block.seeds[place:])
        if place == 0:
            self._help_until_done(block)
        scores = np.array([main[0], block.scores.result()[place]])
        self._next = (place + 1) % self._block_size
        if self._next == 0:
            self._blocks.popleft()
        return scores

    def _help_until_done(self, wanted: _Block) -> None:
        """Rather than wait, take over the blocks that the thread would reach last."""
        for block in reversed(self._blocks):
            if not wanted.scores.done() and block.scores.cancel():
                done: Future[Floats] = Future()
                done.set_result(self._split.scores(block.inputs, block.seeds))
                block.scores = done
