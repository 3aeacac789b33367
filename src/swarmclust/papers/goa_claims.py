"""Every objective value and testable claim of the GOA paper, for the audit."""

import pandas as pd

from swarmclust.papers import goa, goa_centers, goa_figures, goa_ranks, goa_setup, goa_sse_claims
from swarmclust.papers.claims import Claim
from swarmclust.report.study import Study


def objective_rows(study: Study) -> pd.DataFrame:
    """A row for each value of Table 3 on the study's datasets."""
    table = goa.table3(study, goa.runs(study, goa.DATASETS)).drop(columns=["sd", "evaluations"])
    table.insert(0, "item", "GOA Table 3")
    return table


def claims(study: Study) -> list[Claim]:
    """The claims that the paper's notebooks show, from the same runs."""
    runs = goa.runs(study, goa.DATASETS)
    return [
        *goa_setup.table1_claims(goa_setup.table1()),
        *goa_setup.table2_claims(goa_setup.table2()),
        *goa_sse_claims.run_claims(runs),
        *goa_sse_claims.printed_claims(),
        *goa_setup.draw_claims(goa_setup.draws()),
        *goa_centers.center_claims(goa_centers.rescored()),
        *goa_ranks.table11_claims(runs),
        *goa_ranks.table12_claims(runs),
        goa_figures.step_claim(goa_figures.steps()),
        *goa_sse_claims.stability_claims(runs),
    ]
