"""`compare`, and its results: a `Comparison` on one dataset, a `Study` on several."""

from collections.abc import Mapping
from dataclasses import replace
from os import PathLike
from os.path import basename
from typing import Any, Unpack

from minitree.api.conversion import copy_as
from minitree.api.datasets import Dataset, read
from minitree.api.evaluation import wrap_cross_validation
from minitree.api.keywords import FitKeywords
from minitree.api.models import wrap_model
from minitree.ensembles.fitting import ProgressCallback
from minitree.errors import MinitreeError, Parameter, make_unknown_name_error
from minitree.evaluation.comparison import ComparisonResult, compare_on_dataset, is_regression
from minitree.evaluation.cross_validation import FoldPlan, resolve_score_name
from minitree.evaluation.entries import (
    DATASET_OPTIONS,
    assign_unique_names,
    build_entry_specs,
    is_options_pair,
    iter_named_items,
    merge_options,
    prefix_errors,
    reject_target_bins,
)
from minitree.evaluation.study import StudyResult, StudySource
from minitree.io.inputs import convert_to_dataset, load_validation_rows
from minitree.render.comparison import export_comparison
from minitree.render.notebook import format_text_html
from minitree.render.study import export_study
from minitree.training.options import Options, validate_options


class Comparison(ComparisonResult):
    """Several methods on identical folds. `entries[name]` has each one's `cv` and `tree`."""

    __slots__ = ()

    def export(self, format: str, language: str | None = None) -> str:
        """Return the report as text, markdown, latex, json, csv or html."""
        return export_comparison(self, format, language)

    def __str__(self) -> str:
        return self.export("text")

    def _repr_html_(self) -> str:
        return format_text_html(self.export("markdown"))


class Study(StudyResult):
    """Several methods on several datasets.

    `results`, `scores` and `ranks` are indexed by dataset and then by entry; `standings` and
    `settings` by entry.
    """

    def export(self, format: str, language: str | None = None) -> str:
        """Return the report as text, markdown, latex, json, csv or html, or the ranks as svg."""
        return export_study(self, format, language or self.language)

    def __str__(self) -> str:
        return self.export("text")

    def _repr_html_(self) -> str:
        return format_text_html(self.export("markdown"))


def compare(
    data: Any,
    criteria: object = None,
    *,
    target: str | int | None = None,
    folds: int = 10,
    repeats: int = 1,
    score: str | None = None,
    against: str | None = None,
    jobs: int = 1,
    progress: ProgressCallback | None = None,
    **options: Unpack[FitKeywords],
) -> Comparison | Study:
    """Cross-validate each of `criteria`. Return a `Comparison`, or a `Study` for several datasets.

    `criteria`, and `data` if it has several datasets, is a list or a mapping from names. Each item
    may be a pair of itself and a dict of its own options. The entries are ranked by `score`, and
    tested against the entry named `against`, or against the best if that is None.
    With `jobs` above 1, the criteria must be picklable.
    """
    shared_options = Options.from_keywords(options)
    is_study = _has_multiple_datasets(data)
    if is_study:
        sources = _load_datasets(data, target)
    else:
        data = _load_dataset(data, target)
        sources = {"": StudySource(data, {})}
    tasks = [
        (source.data, merge_options(shared_options, Options(**source.options)))
        for source in sources.values()
    ]
    regression = is_regression(tasks)
    shared_options = replace(shared_options, regression=regression)
    specs = build_entry_specs(criteria, regression or shared_options.ensemble == "boosting")
    score = resolve_score_name(score, regression)
    if against is not None and against not in specs:
        raise make_unknown_name_error(Parameter("against"), against, specs)
    if is_study:
        option_sets = [shared_options, *(spec.options for spec in specs.values())]
        if any(option_set.validation is not None for option_set in option_sets):
            raise MinitreeError(
                t"{Parameter('validation')} rows belong to one data set; give each its own"
            )
        return _wrap_study(
            StudyResult(
                sources, specs, score, folds, repeats, jobs, progress, shared_options, against
            )
        )

    reject_target_bins(specs, data)
    plan = FoldPlan(data, folds, repeats, _load_validation(data, shared_options))
    specs = {
        name: spec._replace(options=_load_validation(data, spec.options))
        for name, spec in specs.items()
    }
    return _wrap_comparison(compare_on_dataset(data, plan, specs, score, jobs, progress, against))


def _load_validation(data: Dataset, options: Options) -> Options:
    """Return `options` with its validation file or frame read in the same way as `data`."""
    return Options(**load_validation_rows(data, options.to_keywords()))


def _has_multiple_datasets(data: Any) -> bool:
    """Return whether `data` is a list or a mapping of datasets, and not a dict of columns."""
    if isinstance(data, Mapping):
        return all(
            isinstance(item, str | PathLike) or hasattr(item, "columns") or is_options_pair(item)
            for item in data.values()
        )
    return isinstance(data, list | tuple)


def _load_dataset(data: Any, target: str | int | None) -> Dataset:
    """Return `data`, a path, a frame or a dataset, as a `Dataset` with this `target`."""
    if isinstance(data, str | PathLike):
        return read(data, target)
    return copy_as(Dataset, convert_to_dataset(data, target))


def _load_datasets(datasets: Any, target: str | int | None) -> dict[str, StudySource]:
    """Return each of `datasets`, loaded and with its validated options, by a unique name."""
    sources = []
    for position, (name, item, keywords) in enumerate(iter_named_items(datasets), 1):
        with prefix_errors(name or f"data set {position}"):
            data = _load_dataset(item, keywords.pop("target", target))
            keywords = {option: value for option, value in keywords.items() if value is not None}
            for option in keywords:
                if option not in DATASET_OPTIONS:
                    raise MinitreeError(
                        t"{Parameter(option)} is no option of a data set; "
                        t"give it to an entry, or to all"
                    )
            source = StudySource(data, load_validation_rows(data, validate_options(keywords)))
        sources.append((name, basename(data.name), source))
    if not sources:
        raise MinitreeError("there is no data set to compare on; give at least one")
    return assign_unique_names(sources)


def _wrap_comparison(result: ComparisonResult) -> Comparison:
    """Return `result`, and its scores and models, as instances of the public classes."""
    entries = {
        name: entry._replace(cv=wrap_cross_validation(entry.cv), tree=wrap_model(entry.tree))
        for name, entry in result.entries.items()
    }
    return Comparison(*result)._replace(entries=entries)


def _wrap_study(result: StudyResult) -> Study:
    """Return `result`, and its scores, as instances of the public classes."""
    study = copy_as(Study, result)
    study.results = {
        dataset_name: {name: wrap_cross_validation(cv) for name, cv in row.items()}
        for dataset_name, row in result.results.items()
    }
    return study
