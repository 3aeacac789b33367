"""One moment of a real SSO run, for Figures 1-3."""

from dataclasses import dataclass
from itertools import islice

import numpy as np

from swarmclust.algorithms.operators import weights
from swarmclust.algorithms.sso import Colony, Moves, SocialSpider, dominant
from swarmclust.checks import Array, Labels, check_count
from swarmclust.datasets import Dataset
from swarmclust.problem import Problem

DATASET, SEED, ITERATION = "iris", 0, 3  # the moment that the audit looks at


@dataclass(frozen=True, eq=False)
class Snapshot:
    """The colony after some iterations, and the moves that the run makes next."""

    data: Dataset
    colony: Colony
    best: Array  # s_b: (k, features)
    moves: Moves

    @classmethod
    def take(cls, data: Dataset, seed: int = SEED, iteration: int = ITERATION) -> "Snapshot":
        check_count("iteration", iteration, low=0, high=SocialSpider.iterations)
        spiders, problem = SocialSpider(), Problem(data.X, data.k)
        rng = np.random.default_rng(check_count("seed", seed, low=0))
        colony = next(islice(spiders.search(problem, rng), iteration, None))
        return cls(data, colony, problem.best, spiders.moves(colony, problem, rng))

    @property
    def flat(self) -> Array:
        """The spiders as points: (agents, k × features)."""
        return self.colony.spiders.reshape(len(self.colony.spiders), -1)

    @property
    def weights(self) -> Array:
        return weights(self.colony.costs)

    @property
    def roles(self) -> dict[str, Labels]:
        """The spiders of each kind, by their numbers."""
        females = self.colony.females
        strong = dominant(self.weights[females:])
        return {
            "female": np.arange(females),
            "dominant male": females + np.flatnonzero(strong),
            "non-dominant male": females + np.flatnonzero(~strong),
        }

    def causes(self, spider: int) -> Array:
        """A spider's step in three parts: toward its partner, toward the best, and at random."""
        moves = self.moves
        return np.array([moves.to_partner[spider], moves.to_best[spider], moves.noise[spider]])

    def clearest(self, role: str) -> int:
        """The spider whose move is easiest to read: its causes are long and point apart.

        An attracted female goes before a repelled one.
        """

        def rank(spider: int) -> tuple[bool, float]:
            causes = self.causes(spider)[[0, 1, 2] if role == "female" else [0, 2]]
            toward = (
                self.best.ravel() if role == "female" else self.flat[self.moves.partner[spider]]
            )
            view = np.linalg.norm(toward - self.flat[spider]) or np.inf
            return not self.repelled(spider), float(np.linalg.svdvals(causes).min() / view)

        if not len(self.roles[role]):
            raise ValueError(f"The colony has no {role} at this iteration; choose another.")
        return max(self.roles[role].tolist(), key=rank)

    def repelled(self, spider: int) -> bool:
        return bool(self.moves.to_best[spider] @ (self.best.ravel() - self.flat[spider]) < 0)
