"""The GOA paper's statistics (Tables 11-12), from its printed Table 3 and from our runs."""

import numpy as np
import pandas as pd

from swarmclust.bounds.check import Printed
from swarmclust.papers.claims import Claim, listed
from swarmclust.papers.goa import PROPOSED, our_grid, printed_grid
from swarmclust.report.names import label
from swarmclust.report.published import published
from swarmclust.report.verdicts import MISSED, REPRODUCED, UNAVAILABLE
from swarmclust.stats import ALPHA, Friedman, friedman

STATISTICS = ("best", "average", "worst")
TOO_FEW = "Too few datasets were run for Friedman's test, which needs at least 2."
P_DIGITS = 1e-5  # Table 12 prints five decimals or six


def printed_test(statistic: str = "best") -> Friedman:
    return friedman(printed_grid(statistic))


def our_test(runs: pd.DataFrame, statistic: str = "best") -> Friedman | None:
    """The test on our runs, or None if they cover too few datasets."""
    return friedman(our_grid(runs, statistic)) if runs["dataset"].nunique() > 1 else None


def scope(runs: pd.DataFrame) -> str:
    """What `our_test` ranks, or why it cannot."""
    count = runs["dataset"].nunique()
    if count < 2:
        return f"**{TOO_FEW}** Only the printed Table 3 is tested here."
    return f"Our test ranks the best of {runs['seed'].nunique()} runs on each of {count} datasets."


def table11(runs: pd.DataFrame) -> pd.DataFrame:
    """The printed entries, the same from the printed Best rows, and the same from our runs."""
    paper = published("goa_table11")
    keys = [row.algorithm or row.statistic for row in paper.itertuples()]
    again = _entries(printed_test(), len(printed_grid("best")))[keys].to_numpy()
    ours = _entries(our_test(runs), runs["dataset"].nunique()).reindex(keys).to_numpy()
    digits = [Printed.read(text) for text in paper["printed"]]
    same = [d.low <= value < d.high for d, value in zip(digits, again, strict=True)]
    return pd.DataFrame(
        {
            "entry": [
                f"{row.statistic} of {label(row.algorithm)}" if row.algorithm else row.statistic
                for row in paper.itertuples()
            ],
            "paper": paper["printed"],
            "from printed Table 3": again,
            "verdict": np.where(same, REPRODUCED, MISSED),
            "from our runs": ours,
            "difference": ours - paper["value"],
        }
    )


def by_rows(runs: pd.DataFrame) -> pd.DataFrame:
    """The test on each kind of row in Table 3, since the paper does not say which it ranks."""
    tests: list[tuple[str, str, Friedman | None]]
    tests = [("printed", statistic, printed_test(statistic)) for statistic in STATISTICS]
    tests += [("our runs", statistic, our_test(runs, statistic)) for statistic in STATISTICS]
    return pd.DataFrame(
        {"source": source, "rows": statistic, "chi-squared": test.statistic, "p": test.pvalue}
        | test.ranks.rename(label).to_dict()
        for source, statistic, test in tests
        if test
    )


def table12(runs: pd.DataFrame) -> pd.DataFrame:
    """Each pair's printed p value, both forms on the printed Best rows, and ours.

    The verdict says whether our runs fall on the same side of the 5% level as the paper.
    """
    table = published("goa_table12").rename(columns={"printed": "paper"})
    pairs = list(zip(table["algorithm"], table["against"], strict=True))
    tests = {
        "swapped": friedman(printed_grid("best"), variance="swapped"),
        "textbook": printed_test(),
        "our runs": our_test(runs),
    }
    for column, test in tests.items():
        table[column] = [test.pairwise.loc[pair] if test else np.nan for pair in pairs]
    paper = table.pop("value")
    same = np.where((table["our runs"] < ALPHA) == (paper < ALPHA), REPRODUCED, MISSED)
    return table.assign(
        against=table["against"].map(label),
        difference=table["our runs"] - paper,
        verdict=same if tests["our runs"] else UNAVAILABLE,
    )


def table11_claims(runs: pd.DataFrame) -> list[Claim]:
    item, table, test = "GOA Table 11", table11(runs), our_test(runs)
    same = table["verdict"] == REPRODUCED
    return [
        Claim(
            item,
            "Friedman's test on the printed Table 3 gives Table 11.",
            bool(same.all()),
            f"On the Best rows, {same.sum()} of {len(same)} entries agree to their last digit.",
        ),
        _any_rows_claim(),
        Claim(
            item,
            "The six algorithms differ significantly.",
            test.pvalue < ALPHA if test else None,
            f"Our runs give chi-squared {test.statistic:.2f}, p = {test.pvalue:.2g}."
            if test
            else TOO_FEW,
        ),
        first_rank_claim(test),
    ]


def first_rank_claim(test: Friedman | None) -> Claim:
    item, text = "GOA Table 11, Figure 4", "GOA-LS has the lowest mean rank."
    if test is None:
        return Claim(item, text, None, TOO_FEW)
    ranks = listed(f"{label(name)} {rank:.2f}" for name, rank in test.ranks.sort_values().items())
    return Claim(item, text, _ranks_first(test), f"Our best runs rank {ranks}.")


def table12_claims(runs: pd.DataFrame) -> list[Claim]:
    table = table12(runs)
    paper = table["paper"].astype(float)
    textbook, swapped = ((table[form] - paper).abs().max() for form in ("textbook", "swapped"))
    flips = listed(
        f"{label(row.algorithm)} against {row.against} ({row.paper} becomes {row.textbook:.4f})"
        for row in table[(table["textbook"] < ALPHA) != (paper < ALPHA)].itertuples()
    )
    arithmetic = Claim(
        "GOA Table 12",
        "The printed p values are Conover's, with Holm's correction.",
        bool(textbook < P_DIGITS),
        f"The textbook form is off by up to {textbook:.2g}; with the numbers of datasets and "
        f"algorithms swapped in the variance, by {swapped:.2g}. Verdicts that change: {flips}.",
    )
    return [arithmetic, *pairwise_claims(our_test(runs))]


def pairwise_claims(test: Friedman | None) -> list[Claim]:
    """The paper's reading of Table 12's last row, on our runs."""

    def claim(text: str, rivals: list[str], significant: bool) -> Claim:
        if test is None:
            return Claim("GOA Table 12", text, None, TOO_FEW)
        p, ahead = test.pairwise.loc[PROPOSED, rivals], test.ranks[PROPOSED] < test.ranks[rivals]
        holds = (p < ALPHA) & ahead if significant else p >= ALPHA
        values = listed(
            f"{p[name]:.2g} against {label(name)}" + " (which ranks no worse)" * (not ahead[name])
            for name in rivals
        )
        return Claim("GOA Table 12", text, bool(holds.all()), f"Our runs give p = {values}.")

    beaten = ["k-nm-pso", "aco", "abc", "pso"]
    return [
        claim(f"GOA-LS is significantly better than {listed(map(label, beaten))}.", beaten, True),
        claim(f"GOA-LS and {label('ega')} do not differ significantly.", ["ega"], False),
    ]


def _any_rows_claim() -> Claim:
    """The paper ranks the Best rows without saying so. Would the others have told another story?"""
    tests = {statistic: printed_test(statistic) for statistic in STATISTICS}
    cases = listed(
        f"{test.statistic:.6f} on the {rows.capitalize()} rows (p = {test.pvalue:.2g}, "
        f"GOA-LS's mean rank {test.ranks[PROPOSED]:.2f})"
        for rows, test in tests.items()
    )
    return Claim(
        "GOA Table 11",
        "Whichever printed rows are ranked, the algorithms differ and GOA-LS comes first.",
        all(test.pvalue < ALPHA and _ranks_first(test) for test in tests.values()),
        f"The paper does not say which it ranks. Chi-squared is {cases}.",
    )


def _ranks_first(test: Friedman) -> bool:
    return bool(test.ranks[PROPOSED] < test.ranks.drop(PROPOSED).min())


def _entries(test: Friedman | None, datasets: int) -> pd.Series:
    entries = {"datasets": float(datasets)}
    if test:
        entries |= test.ranks.to_dict() | {"chi-squared": test.statistic, "p": test.pvalue}
        entries["degrees of freedom"] = len(test.ranks) - 1
    return pd.Series(entries)
