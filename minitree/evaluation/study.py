"""Comparison of several methods on several datasets, with rank-based significance tests."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from minitree.data.dataset import EncodedDataset
from minitree.ensembles.fitting import ProgressCallback
from minitree.errors import MinitreeError, make_unknown_name_error
from minitree.evaluation.cross_validation import (
    ERROR_SCORES,
    SIGNIFICANCE_LEVEL,
    FoldPlan,
    cross_validate_entries,
    orient_score,
)
from minitree.evaluation.entries import (
    EntrySpec,
    merge_options,
    prefix_errors,
    reject_target_bins,
)
from minitree.stats import significance
from minitree.training.options import Options


class StudySource(NamedTuple):
    """One dataset of a study, with the options that apply only to it."""

    data: EncodedDataset
    options: Mapping[str, Any]  # keywords of `fit`, in the order in which reports list them


class StudyResult:
    """The cross-validation of each of `specs` on each of `sources`, ranked by `score`.

    `results`, `scores` and `ranks` are keyed by dataset and then by entry; `settings` and
    `standings` by entry. The baseline entry is `against`, or the best if that is None.
    """

    language: str | None = None  # the default language of the report

    def __init__(
        self,
        sources: Mapping[str, StudySource],
        specs: Mapping[str, EntrySpec],
        score: str,
        folds: int,
        repeats: int,
        jobs: int,
        progress: ProgressCallback | None,
        options: Options,
        against: str | None = None,
    ) -> None:
        plans = {}
        for name, source in sources.items():
            with prefix_errors(name):
                reject_target_bins(specs, source.data)
                dataset_options = merge_options(options, Options.from_keywords(source.options))
                plans[name] = FoldPlan(source.data, folds, repeats, dataset_options)
        self.sources = dict(sources)
        self.score = score
        self.language = options.language
        self.results = cross_validate_entries(plans, specs, jobs, progress)
        first_results = next(iter(self.results.values()))
        self.settings = {
            name: specs[name].build_settings(cv.folds[0].settings, options)
            for name, cv in first_results.items()
        }
        self.scores: dict[str, dict[str, float]] = {
            dataset_name: {name: getattr(cv, score) for name, cv in row.items()}
            for dataset_name, row in self.results.items()
        }
        for dataset_name, row in self.scores.items():
            if None in row.values():
                raise MinitreeError(
                    f"{dataset_name} has no {score}, as its target never varies; leave it out"
                )
        self._rank_entries(list(specs), against)

    def record(self, first: str, second: str) -> tuple[int, int, int]:
        """Return the number of datasets on which `first` wins, ties and loses against `second`."""
        names = list(self.standings)
        for name in first, second:
            if name not in names:
                raise make_unknown_name_error("entry", name, names)
        return significance.count_wins_ties_losses(
            self._score_table, names.index(first), names.index(second)
        )

    def __repr__(self) -> str:
        return f"<Study of {len(self.standings)} entries on {len(self.scores)} data sets>"

    def _rank_entries(self, names: list[str], against: str | None) -> None:
        """Set the ranks of the entries in `names`, the baseline, and the results of the tests."""
        # The table has a row for each dataset and a column for each entry. Higher is better.
        table = [
            [orient_score(self.score, x) for x in row.values()] for row in self.scores.values()
        ]
        self._score_table = table
        self.ranks = {
            dataset_name: dict(zip(names, significance.rank_scores(row)))
            for dataset_name, row in zip(self.scores, table)
        }
        R = significance.compute_mean_ranks(table)
        self.best = names[R.index(min(R))]
        self.against = against or self.best
        self.is_baseline_selected_by_rank = against is None
        # An error is in the unit of its dataset's target, so it is divided by the row's total.
        scales = [-sum(row) if self.score in ERROR_SCORES and any(row) else 1 for row in table]
        scaled_table = [[x / scale for x in row] for row, scale in zip(table, scales)]
        standings = significance.compare_with_reference(
            scaled_table, names.index(self.against), self.is_baseline_selected_by_rank
        )
        self.standings = dict(zip(names, standings))
        is_testable = len(table) > 1 and len(names) > 1
        self.friedman = significance.friedman_test(table) if is_testable else None


def compute_verdicts(study: StudyResult) -> dict[str, str]:
    """Return the verdict of each entry of `study`, in order of mean rank.

    With three or more entries, "better" and "worse" also require a significant Friedman test.
    """
    is_friedman_significant = study.friedman is not None and study.friedman.p < SIGNIFICANCE_LEVEL
    can_differ = len(study.standings) == 2 or is_friedman_significant
    best_rank = study.standings[study.best].mean_rank
    verdict_by_entry = {}
    for name, standing in sorted(study.standings.items(), key=lambda item: item[1].mean_rank):
        if can_differ and standing.holm_p < SIGNIFICANCE_LEVEL:
            verdict_by_entry[name] = "worse" if standing.z > 0 else "better"
        elif study.is_baseline_selected_by_rank:
            verdict_by_entry[name] = "best" if standing.mean_rank == best_rank else "noise"
        else:
            verdict_by_entry[name] = "baseline" if name == study.against else "noise"
    return verdict_by_entry
