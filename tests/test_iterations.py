"""Whole iterations of each algorithm, against plain loops written from its equations.

A loop takes its random numbers in the algorithm's order, from a generator with the same seed. It
must then ask for the cost of the same solutions.
"""

import math
from itertools import islice

import numpy as np
import pytest

from swarmclust import Problem, load_dataset
from swarmclust.algorithms import ALGORITHMS
from swarmclust.algorithms.aco import scattered
from swarmclust.algorithms.sso import Colony, SocialSpider, offspring

X = load_dataset("wine").X[::4, :3]
X = X + np.random.default_rng(0).normal(0, 1e-3, X.shape)  # no two distances tie
K, N = 3, 10
DIGITS = 4  # costs are rounded, so that equal solutions tie on both sides
LOW, HIGH = X.min(axis=0), X.max(axis=0)
SPAN = HIGH - LOW


def nearest(z):
    return np.array([np.argmin([math.dist(x, center) for center in z]) for x in X])


def sicd(z, labels=None):
    labels = nearest(z) if labels is None else labels
    if len(set(labels)) < K:
        return math.inf
    return sum(math.dist(x, z[j]) for x, j in zip(X, labels, strict=True))


def means(labels, otherwise=(LOW,) * K):
    return np.array([X[labels == j].mean(0) if j in labels else otherwise[j] for j in range(K)])


def kstep(z):
    return means(nearest(z), z)


def kmeans(z):
    while not np.array_equal(z, kstep(z)):
        z = kstep(z)
    return z


def clip(z):
    return np.clip(z, LOW, HIGH)


def spin(shares, u):
    return int(np.argmax(np.cumsum(shares) > u * sum(shares)))


def weights(costs):
    worst = max(cost for cost in costs if cost < math.inf)
    if worst == min(costs):
        return np.ones(len(costs))
    return np.array([max(0, (worst - cost) / (worst - min(costs))) for cost in costs])


def pulled(population, strengths, rng):
    centers, rows, shares = rng.random((3, len(population)))
    moved = np.array(population)
    for i, z in enumerate(moved):
        j = int(centers[i] * K)
        z[j] += strengths[i] * shares[i] * (X[int(rows[i] * len(X))] - z[j])
    return moved


class Loop:
    """What a plain loop needs: random numbers, and a cost that remembers."""

    def __init__(self):
        self.rng = np.random.default_rng(1)
        self.scored = []
        self.best, self.best_cost = None, math.inf

    def start(self, one_kmeans=False, agents=N):
        z = Problem(X, K).points(agents, self.rng)
        if one_kmeans:
            z[0] = kmeans(z[0])
        return z

    def cost(self, population):
        costs = [round(sicd(z), DIGITS) for z in population]
        for z in population:
            self.scored.append(np.array(z))
            if sicd(z) < self.best_cost:
                self.best, self.best_cost = np.array(z), sicd(z)
        return costs


class Watched(Problem):
    """Notes what is scored. The run stands at iteration 1, with 30% of its budget spent."""

    progress, iteration = 0.3, 1

    def __init__(self):
        super().__init__(X, K)
        self.scored = []

    def cost(self, centers):
        self.scored.extend(np.array(centers))
        return super().cost(centers).round(DIGITS)

    def partition_cost(self, labels):
        self.scored.extend(np.array(labels))
        return super().partition_cost(labels)


def agrees(loop, name, iterations, tolerance=1e-9, **parameters):
    problem, rng = Watched(), np.random.default_rng(1)
    algorithm = ALGORITHMS[name](**{"agents": N} | parameters)
    list(islice(algorithm.search(problem, rng), iterations + 1))
    np.testing.assert_allclose(problem.scored, loop.scored, rtol=tolerance)


@pytest.mark.parametrize("social", ["printed", "wrapped"])
def test_goa(social):
    def s(r):  # Eq. 1
        return 0.5 * np.exp(-r / 1.5) - np.exp(-r)

    loop, c = Loop(), 1 - 0.3 * (1 - 1e-4)  # Eq. 2
    z = loop.start()
    loop.cost(z)
    moved = []
    for i in range(N):
        total = 0
        for j in set(range(N)) - {i}:
            gap = z[j] - z[i]
            d = math.sqrt((gap**2).sum())  # Eq. 9
            total += c * SPAN / 2 * s(abs(gap) if social == "printed" else 2 + d % 2) * gap / d
        moved.append(clip(c * total + loop.best))  # Eq. 8
    loop.cost(moved)
    agrees(loop, "goa", 1, tolerance=1e-5, start="points", social=social)


def fly(loop, z, carried, own_best, c, limit):
    """New velocities, for particles that all see the same swarm best."""
    u1, u2 = loop.rng.random((2, *np.shape(z)))
    pulls = [u1[i] * (own_best[i] - z[i]) + u2[i] * (loop.best - z[i]) for i in range(len(z))]
    return np.clip(carried + c * np.array(pulls), -limit * SPAN, limit * SPAN)


@pytest.mark.parametrize(
    ("name", "w", "c", "limit"), [("pso", 0.72, 1.49, 1), ("kpso", 0.7, 2, 0.05)]
)
def test_pso(name, w, c, limit):
    loop = Loop()
    z = loop.start(one_kmeans=name == "kpso")
    own_best, own_cost, velocity = z.copy(), loop.cost(z), 0
    for _ in range(4):  # a particle's own best first pulls once it has moved away
        velocity = fly(loop, z, w * velocity, own_best, c, limit)
        z = clip(z + velocity)
        for i, cost in enumerate(loop.cost(z)):
            if cost < own_cost[i]:
                own_best[i], own_cost[i] = z[i], cost
    agrees(loop, name, 4)


def test_k_nm_pso():
    loop, last = Loop(), 3  # of ten particles, the best four form the simplex
    z = loop.start(one_kmeans=True)
    costs, velocity = np.array(loop.cost(z)), np.zeros_like(z)
    for _ in range(8):
        order = np.argsort(costs, kind="stable")
        z, costs, velocity = z[order], costs[order], velocity[order]
        middle = z[:last].mean(axis=0)
        trials = [clip(middle + a * (middle - z[last])) for a in (1, 2, 0.5, -0.5)]
        found = loop.cost(trials)
        if min(found) < costs[last]:
            z[last], costs[last] = trials[np.argmin(found)], min(found)
        else:
            z[1:4] = (z[0] + z[1:4]) / 2
            costs[1:4] = loop.cost(z[1:4])
        carried = (0.5 + loop.rng.random() / 2) * velocity[4:]
        velocity[4:] = fly(loop, z[4:], carried, z[[4, 4, 6, 6, 8, 8]], 2, 0.2)
        z[4:] = clip(z[4:] + velocity[4:])
        costs[4:] = loop.cost(z[4:])
    agrees(loop, "k-nm-pso", 8)


@pytest.mark.parametrize("name", ["abc", "kabc"])
def test_bee_colony(name):
    loop, failures, scouts = Loop(), [0] * N, 0
    z = loop.start()
    costs = loop.cost(z)

    def visit(sources):
        trials = z[sources].reshape(N, -1)
        for bee, (a, b, u) in enumerate(loop.rng.random((3, N)).T):
            other = z[(sources[bee] + 1 + int(a * (N - 1))) % N].ravel()
            j = int(b * other.size)
            trials[bee, j] += (2 * u - 1) * (trials[bee, j] - other[j])
        trials = clip(trials.reshape(z.shape))
        for i, trial, cost in zip(sources, trials, loop.cost(trials), strict=True):
            failures[i] += 1
            if cost < costs[i]:
                z[i], costs[i], failures[i] = trial, cost, 0

    for _ in range(2):
        visit(list(range(N)))
        visit([spin([1 / (1 + cost) for cost in costs], u) for u in loop.rng.random(N)])
        if name == "kabc":
            stepped = [kstep(source) for source in z]
            for i, cost in enumerate(loop.cost(stepped)):
                if cost < costs[i]:
                    z[i], costs[i] = stepped[i], cost
        if max(failures) > 2:
            i, scouts = np.argmax(failures), scouts + 1
            z[i], failures[i] = loop.start(agents=1)[0], 0
            (costs[i],) = loop.cost([z[i]])
    assert scouts
    agrees(loop, name, 2, limit=2)


@pytest.mark.parametrize("name", ["ibco", "ikibco"])
def test_improved_bees(name):
    loop = Loop()
    z = loop.start(one_kmeans=name == "ikibco")
    costs = loop.cost(z)
    for _ in range(3):
        trials = pulled(z, [0.7**2] * N, loop.rng)
        for i, cost in enumerate(loop.cost(trials)):
            if cost < costs[i]:
                z[i], costs[i] = trials[i], cost
        w, (loyalty, choice) = weights(costs), loop.rng.random((2, N))
        follows = [
            i if loyalty[i] < math.exp((w[i] - 1) / 2) else spin(w + 1 / N, choice[i])
            for i in range(N)
        ]
        follows[np.argmax([costs[i] for i in follows])] = np.argmin(costs)
        z, costs = z[follows], [costs[i] for i in follows]
    agrees(loop, name, 3)


def winners(z, costs, count, rng):
    pairs = (rng.random((2, count)) * N).astype(int).T
    return [z[min(pair, key=lambda i: costs[i])] for pair in pairs]


def ega_children(z, costs, rng):
    parents, children = winners(z, costs, 2 * N, rng), []
    crosses, u, mutates = rng.random((3, N))
    for i, (p, q) in enumerate(zip(parents[:N], parents[N:], strict=True)):
        partners = np.array([min(q, key=lambda other: math.dist(own, other)) for own in p])
        children.append(p + u[i] * (partners - p) if crosses[i] < 0.8 else p.copy())
    for i in np.flatnonzero(mutates < 0.2):
        j = int(rng.random() * K)
        members = X[nearest(children[i]) == j]
        farthest = np.argmax([math.dist(x, children[i][j]) for x in members])
        children[i][j] = np.delete(members, farthest, axis=0).mean(axis=0)
    return children


def kga_children(z, costs, rng):
    parents, stepped = winners(z, costs, N, rng), rng.random(N) < 0.5
    moved = pulled(parents, [1 if step else 0.7**2 for step in stepped], rng)
    return [kstep(child) if step else child for child, step in zip(moved, stepped, strict=True)]


@pytest.mark.parametrize(("name", "breed"), [("ega", ega_children), ("kga", kga_children)])
def test_genetic(name, breed):
    loop = Loop()
    z = [kmeans(one) if name == "ega" else one for one in loop.start()]
    costs = loop.cost(z)
    for _ in range(2):
        elite = z[np.argmin(costs)], min(costs)
        z = breed(z, costs, loop.rng)
        costs = loop.cost(z)
        worst = np.argmax(costs)
        z[worst], costs[worst] = elite
    agrees(loop, name, 2)


def test_ant_colony():
    loop, elite, rng = Loop(), [], np.random.default_rng(1)
    pheromone = rng.uniform(0, 0.01, (K, len(X)))

    def cost(labels):
        return sicd(means(labels), labels)

    for _ in range(4):  # the pheromone first shows in the next iteration's ants
        ants = np.array([pheromone.argmax(axis=0)] * N)
        for ant, row in zip(*scattered(ants.shape, 0.5, rng), strict=True):
            ants[ant, row] = spin(pheromone[:, row], rng.random())
        elite = sorted([*elite, *ants], key=cost)[:3]
        changed = np.array(elite)
        for ant, row in zip(*scattered(changed.shape, 0.1, rng), strict=True):
            changed[ant, row] = nearest(means(elite[ant]))[row]
        loop.scored += [*ants, *changed]
        elite = [min(pair, key=cost) for pair in zip(elite, changed, strict=True)]
        pheromone *= 1 - 0.3
        for ant in elite:
            pheromone[ant, range(len(X))] += 1 / cost(ant)
    agrees(loop, "aco", 3, greed=0.5, change_rate=0.1, evaporation=0.3, elite=3)


def spider_steps(s, costs, females, loop, noise, vibration=1, distance_scale="diagonal", **_):
    w, (alpha, beta, delta, draw) = weights(costs), loop.rng.random((4, len(s)))
    gamma, best = loop.rng.random(s.shape), loop.best

    def distance(a, b):
        return math.dist(a.ravel(), b.ravel())

    def felt(i, other, weight):  # Eq. 4, times the way there
        d = distance(s[i], other)
        if distance_scale == "diagonal":
            d /= math.sqrt(K * SPAN @ SPAN)
        return vibration * weight * math.exp(-d * d) * (other - s[i])

    def from_nearest(i, candidates):
        j = min(candidates, key=lambda j: distance(s[i], s[j]), default=i)
        return felt(i, s[j], w[j])

    for i in range(len(s)):
        shake = delta[i] * (gamma[i] - 0.5) * noise
        if i < females:
            pull = alpha[i] * from_nearest(i, np.flatnonzero(w > w[i])) + beta[i] * felt(i, best, 1)
            yield (pull if draw[i] < 0.7 else -pull) + shake  # Eq. 5-6
        elif w[i] > np.median(w[females:]):
            yield alpha[i] * from_nearest(i, range(females)) + shake  # Eq. 8
        else:
            yield alpha[i] * (np.average(s[females:], 0, w[females:]) - s[i])  # Eq. 9-10


@pytest.mark.parametrize(
    ("name", "every", "parameters", "noise"),
    [
        ("sso", None, {}, 0.02 * SPAN),
        ("sso", None, {"noise": None, "distance_scale": "none"}, 1),
        ("sso", None, {"vibration": 2, "decay": True}, 0.02 * SPAN * math.exp(-0.1 - 2.9 * 0.3)),
        ("issokc", 1, {}, 0.02 * SPAN),
        ("ilssokc", 10, {}, 0.02 * SPAN),
    ],
)
def test_social_spiders(name, every, parameters, noise):
    loop, agents, tried, kept = Loop(), 20, None, 0
    females = math.floor((0.9 - 0.25 * loop.rng.random()) * agents)  # Eq. 1
    s = loop.start(agents=agents)
    costs = loop.cost(s)
    for t in range(1, 13):
        steps = spider_steps(s, costs, females, loop, **parameters | {"noise": noise})
        s = clip(s + list(steps))
        costs = loop.cost(s)
        radius = K * SPAN.sum() / (2 * s[0].size)  # Eq. 7; test_algorithms.py checks Eq. 11-12
        children = offspring(Colony(s, np.array(costs), females), radius, loop.rng)
        for child, cost in zip(children, loop.cost(children), strict=True):
            if cost < max(costs):
                worst = np.argmax(costs)
                s[worst], costs[worst] = child, cost
                kept += 1
        if every and t % every == 0 and loop.best is not tried:
            tried, before = loop.best, loop.best_cost
            result = kmeans(tried)
            (cost,) = loop.cost([result])
            if cost < before:
                fittest = np.argmin(costs)
                s[fittest], costs[fittest] = result, cost
    assert kept
    agrees(loop, name, 12, agents=agents, **parameters)


def test_the_share_of_females_spans_equation_1():
    draws = [next(SocialSpider().search(Watched(), np.random.default_rng(s))) for s in range(200)]
    assert {colony.females for colony in draws} == set(range(32, 45))  # 65% to 90% of 50
