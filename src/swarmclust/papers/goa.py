"""The GOA paper's experiment: six algorithms on seven datasets."""

import pandas as pd

from swarmclust.published import published
from swarmclust.report.study import Study
from swarmclust.report.tables import beside_paper, by_statistic, with_bound
from swarmclust.runs import Method

BASELINES = [Method(name, "goa-paper") for name in ("k-nm-pso", "aco", "abc", "pso", "ega")]


def proposed(study: Study, literal: bool = False) -> Method:
    """GOA with local search: our default reading, or the printed single sweep."""
    settings = {"iterations": study.settings["goa_iterations"]}
    if literal:
        return Method("goa-ls", "literal", settings, variant="as printed")
    return Method("goa-ls", settings=settings)


def runs(study: Study) -> pd.DataFrame:
    """Every run behind Table 3."""
    return study.run([*BASELINES, proposed(study)])


def table3(study: Study, runs: pd.DataFrame) -> pd.DataFrame:
    """Average, best and worst beside the printed ones, with verdicts and the bound."""
    return with_bound(beside_paper(by_statistic(runs), published("goa_table03"), study.names))
