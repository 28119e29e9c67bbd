"""Generate exercises by rejection sampling: tables are drawn at random until one is suitable."""

import csv
import io
import secrets
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from random import Random
from statistics import median

from minitree.core.method import Method
from minitree.core.node import iter_preorder
from minitree.core.split import Split
from minitree.data.dataset import Column, EncodedDataset
from minitree.errors import ByInterface, MinitreeError, Parameter, make_unknown_name_error
from minitree.explain.arithmetic import require_trace
from minitree.explain.language import use_model_language
from minitree.homework.grading import QUESTION_TYPES
from minitree.homework.handouts import GeneratedExercise
from minitree.homework.synthetic_tables import (
    MAX_EXERCISE_ROWS,
    THEMES,
    TextTable,
    add_label_noise,
    generate_table,
)
from minitree.homework.table_sampling import get_read_options, sample_table
from minitree.homework.table_suitability import (
    MIN_DEPTH,
    RejectionReason,
    SplitSignature,
    compute_split_signature,
    count_scored_branches,
    count_splits,
    find_rejection_reason,
    has_redundant_split,
    has_same_predictions,
    has_unique_majority,
)
from minitree.homework.validation_rows import (
    KEY_COUNT,
    MAX_DRAWS,
    VALIDATION_ROWS,
    choose_among_keys,
    count_prunings,
)
from minitree.io.files import read_dataset_file
from minitree.io.inputs import load_validation_rows
from minitree.pruning.cost_complexity import CostComplexity
from minitree.pruning.fisher import Fisher
from minitree.training.fitting import fit_tree
from minitree.training.options import (
    PRUNER_BY_OPTION,
    PRUNER_OPTIONS,
    RANDOMIZED_OPTIONS,
    CriterionLike,
    Options,
    find_method,
    override_method_parts,
)
from minitree.training.plugins import CustomSplitter
from minitree.training.preparation import infer_task, prepare_dataset
from minitree.training.tree import FittedTree

MAX_STUDENTS = 2_000
MAX_CATEGORIES = 4  # in a column of the teacher's table
SEED_LIMIT = 10**15  # too many seeds to search, and each is exact as a JSON number
LABEL_NOISE = 0.15  # the fraction of flipped classes in a synthetic table to prune

MIN_ROWS = 6
DEFAULT_ROWS = 12
DEFAULT_FISHER_ROWS = 16  # Fisher's test prunes every split of a smaller table
DEFAULT_PRUNING_ROWS = 18  # a tree needs three splits for KEY_COUNT keys
MAX_DRAWN_ROWS = 36  # for a table to prune and its validation sets; every theme has that many

DRAWS_PER_STUDENT = 1_500  # tables drawn for each student; unused draws carry over to the next
MAX_ATTEMPTS = 100  # suitable tables to search for a typical workload and a distinct key
MIN_ATTEMPTS = 20
ATTEMPT_DECREMENT = 3  # after each search that fails
MAX_PRUNING_ATTEMPTS = 4  # for --ask pruning, where a suitable table takes many fits
# Distinct keys become rare in a large class, so later students skip the search for one.
DISTINCT_KEY_STUDENTS = 400
CALIBRATION_TABLES = 7  # their median workload is the target
WORKLOAD_TOLERANCE = 0.15  # as a fraction of the target

_UNSUPPORTED_OPTIONS = (
    "validation",
    "class_weight",
    "bins",
    "force",
    *RANDOMIZED_OPTIONS,
    *PRUNER_OPTIONS[CostComplexity],
)
_ROWS = Parameter("rows")
_MAX_DEPTH = Parameter("max_depth")
_ADVICE = {
    RejectionReason.TOO_SHALLOW: (
        t"raise {_ROWS}, or loosen {_MAX_DEPTH}, {Parameter('min_leaf')} or {Parameter('alpha')}"
    ),
    RejectionReason.TOO_LARGE: t"lower {_ROWS}, or add {Parameter('max_depth', 2)}",
    RejectionReason.NEAR_TIE: t"raise {_ROWS}, or add {Parameter('max_depth', 2)}",
    RejectionReason.CHANGED_BY_PRUNING: t"add {Parameter('prune', 'none')}",
    RejectionReason.REDUNDANT_SPLIT: t"raise {_ROWS}",
    RejectionReason.TOO_FEW_PRUNINGS: t"raise {_ROWS}",
    RejectionReason.DUPLICATE: t"ask for fewer students, or change {_ROWS}",
    RejectionReason.UNREADABLE: t"lower {_ROWS}, or leave out columns with {Parameter('ignore')}",
}


def generate_exercises(
    criterion: CriterionLike | None,
    options: Options,
    *,
    students: int | Sequence[str] = 1,
    rows: int | None = None,
    numbers: bool = False,
    source: EncodedDataset | None = None,
    ask: str = "tree",
) -> list[GeneratedExercise]:
    """Return a different exercise for each of `students`, a count or a list of IDs.

    The tables are synthetic, with one numeric column if `numbers`, or are sampled from `source`.
    Adding students does not change the earlier tables. `ask` is "tree", "scores" or "pruning".
    Without `options.seed`, a random seed is drawn and stored in each exercise.
    """
    if isinstance(source, EncodedDataset):
        options = infer_task(source, options)
    seed = secrets.randbelow(SEED_LIMIT) if options.seed is None else options.seed
    options = options.omit("seed")  # it determines the tables, and not the fits
    if ask not in QUESTION_TYPES:
        raise make_unknown_name_error(Parameter("ask"), ask, QUESTION_TYPES)
    if ask == "pruning" and options.prune is None:
        options = replace(options, prune="reduced-error")
    method = override_method_parts(find_method(criterion, options.regression), options)
    row_count = _get_default_row_count(method, source, ask) if rows is None else rows
    student_count = students if isinstance(students, int | float | str) else len(students)
    _validate_count("students", student_count, 1, MAX_STUDENTS)
    _validate_count("rows", row_count, MIN_ROWS, MAX_EXERCISE_ROWS)
    _validate_method(method, options, ask)
    if source is not None:
        _validate_source(source, row_count, numbers, ask)
        source = prepare_dataset(source, options)

    generator = _ExerciseGenerator(criterion, method, options, row_count, numbers, source, ask)
    student_ids = range(1, students + 1) if isinstance(students, int) else students
    with use_model_language(None, options.language):  # translates the synthetic tables
        generator.calibrate_workload(seed)
        return [generator.generate_exercise(student, seed) for student in student_ids]


def get_usable_columns(source: EncodedDataset) -> list[Column]:
    """Return the columns of `source` that are numeric or have 2 to `MAX_CATEGORIES` values."""
    return [
        column
        for column in source.columns
        if column.attribute.numeric or 2 <= len(column.attribute.values) <= MAX_CATEGORIES
    ]


def format_csv_table(cells: TextTable) -> str:
    """Return the table `cells` as CSV text."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(cells)
    return text.getvalue()


def _get_default_row_count(method: Method, source: object, ask: str) -> int:
    """Return the number of rows for an exercise whose `rows` is not specified."""
    if ask == "pruning" and source is None:
        return DEFAULT_PRUNING_ROWS
    row_count = DEFAULT_FISHER_ROWS if isinstance(method.prune, Fisher) else DEFAULT_ROWS
    if isinstance(source, EncodedDataset):  # omit two rows, so that the samples can differ
        return min(row_count, max(MIN_ROWS, len(source) - 2))
    return row_count


def _validate_count(name: str, count: object, minimum: int, maximum: int) -> None:
    """Raise `MinitreeError` unless `count` is an integer from `minimum` to `maximum`."""
    if not isinstance(count, int) or not minimum <= count <= maximum:
        raise MinitreeError(
            ByInterface(
                f"{name} must be an integer from {minimum} to {maximum:,}, got {count!r}",
                t"{Parameter(name)} must be from {minimum} to {maximum:,}, not {count!r}",
            )
        )


def _validate_method(method: Method, options: Options, ask: str) -> None:
    """Raise `MinitreeError` if an exercise of type `ask` cannot use `method` or `options`."""
    if unsupported := options.find_specified(_UNSUPPORTED_OPTIONS):
        raise MinitreeError(
            t"an exercise grows one tree from a plain table; drop {Parameter(unsupported[0])}"
        )
    if bool(method.prune and method.prune.NEEDS_VALIDATION) != (ask == "pruning"):
        raise MinitreeError(
            ByInterface(
                "ask='pruning' and prune='reduced-error' or 'early-stop' require each other, "
                f"got ask={ask!r} and prune={options.prune!r}",
                "--ask pruning goes with reduced-error or early-stop, and only it; change --prune",
            )
        )
    if ask == "pruning" and options.regression:
        raise MinitreeError(
            ByInterface(
                "ask='pruning' requires a categorical target, got a regression task",
                "--ask pruning counts wrong rows, so it needs classes; drop one of them",
            )
        )
    if any(isinstance(splitter, CustomSplitter) for splitter in (method.splits, method.thresholds)):
        raise MinitreeError("an answer cannot be typed with your own splits; use a built-in kind")
    if method.max_depth is not None and method.max_depth < MIN_DEPTH:
        raise MinitreeError(
            ByInterface(
                f"max_depth must be at least {MIN_DEPTH} in an exercise, got {method.max_depth}",
                "an exercise needs two levels; raise --max-depth to 2 or more",
            )
        )


def _validate_source(source: object, row_count: int, has_numeric_column: bool, ask: str) -> None:
    """Raise `MinitreeError` if tables of `row_count` rows cannot be sampled from `source`."""
    if not isinstance(source, EncodedDataset):
        raise MinitreeError("the source must be a Dataset, from read or from_columns")
    if has_numeric_column:
        raise MinitreeError(
            ByInterface(
                "numbers=True and source are mutually exclusive; pass one of them",
                "--with-numbers is for made-up tables; drop it, or the file",
            )
        )
    if ask == "pruning":
        row_count += VALIDATION_ROWS
    if len(source) < row_count:
        raise MinitreeError(
            t"{source.name} has fewer than {row_count} rows; lower {_ROWS}, or add some"
        )
    if not get_usable_columns(source):
        raise MinitreeError(
            f"{source.name} has no column of numbers or of 2 to {MAX_CATEGORIES} values; add some"
        )


@dataclass
class _ExerciseGenerator:
    """Generates the exercises of one class, with similar workloads and distinct keys."""

    criterion: CriterionLike | None
    method: Method
    options: Options
    row_count: int
    has_numeric_column: bool
    source: EncodedDataset | None
    ask: str
    target_workload: float = 0
    assigned_tables: set[Hashable] = field(default_factory=set)
    keys_by_signature: dict[SplitSignature, list[FittedTree]] = field(
        default_factory=lambda: defaultdict(list)
    )
    remaining_draws: int = 0
    max_attempts: int = MAX_ATTEMPTS

    def calibrate_workload(self, seed: int) -> None:
        """Set `target_workload` to the median of `CALIBRATION_TABLES` tables drawn with `seed`."""
        self.target_workload = median(
            self._measure_workload(next(self._iter_candidates(f"trial {index}", seed)))
            for index in range(CALIBRATION_TABLES)
        )

    def generate_exercise(self, student: int | str, seed: int) -> GeneratedExercise:
        """Return the first exercise for `student` with a typical workload and a distinct key.

        If none is found within the attempt limit, return the closest one.
        """
        needs_distinct_key = len(self.assigned_tables) < DISTINCT_KEY_STUDENTS
        max_attempts = MAX_PRUNING_ATTEMPTS if self.ask == "pruning" else self.max_attempts
        tolerance = WORKLOAD_TOLERANCE * self.target_workload
        attempts: list[tuple[tuple[float, bool], GeneratedExercise]] = []
        for candidate in islice(self._iter_candidates(student, seed), max_attempts):
            deviation = abs(self._measure_workload(candidate) - self.target_workload)
            excess_deviation = max(0, deviation - tolerance)
            is_duplicate = self.ask != "scores" and self._is_duplicate_key(candidate.tree)
            attempts.append(((excess_deviation, is_duplicate), candidate))
            if not excess_deviation and not (needs_distinct_key and is_duplicate):
                break
        (excess_deviation, is_duplicate), best = min(attempts, key=lambda attempt: attempt[0])
        if excess_deviation or (needs_distinct_key and is_duplicate):
            # Few acceptable tables remain, so later searches are shorter.
            self.max_attempts = max(MIN_ATTEMPTS, self.max_attempts - ATTEMPT_DECREMENT)
        self.assigned_tables.add(_canonicalize_table(list(csv.reader(io.StringIO(best.csv)))))
        if needs_distinct_key or not is_duplicate:
            self.keys_by_signature[compute_split_signature(best.tree)].append(best.tree)
        return best._replace(has_duplicate_key=is_duplicate, seed=seed)

    def _measure_workload(self, exercise: GeneratedExercise) -> int:
        """Return the number of splits to prune, or of branches to score, in `exercise`."""
        if self.ask == "pruning":
            return count_splits(exercise.trace)
        return count_scored_branches(exercise.trace, root_only=self.ask == "scores")

    def _is_duplicate_key(self, tree: FittedTree) -> bool:
        """Return whether `tree` may solve an earlier exercise, or an earlier key its exercise."""
        return any(
            has_same_predictions(tree, other) or has_same_predictions(other, tree)
            for other in self.keys_by_signature[compute_split_signature(tree)]
        )

    def _iter_candidates(self, student: int | str, seed: int) -> Iterator[GeneratedExercise]:
        """Yield suitable exercises for `student`, or raise `MinitreeError` if there is none."""
        rng = Random(f"{seed}/{student}")
        rejection_counts: Counter[RejectionReason] = Counter()
        self.remaining_draws = min(self.remaining_draws, 2 * DRAWS_PER_STUDENT) + DRAWS_PER_STUDENT
        has_candidate = False
        while self.remaining_draws:
            self.remaining_draws -= 1
            result = self._draw_exercise(rng)
            if isinstance(result, RejectionReason):
                rejection_counts[result] += 1
            else:
                has_candidate = True
                yield result._replace(number=student)
        if not has_candidate:
            raise _make_no_table_error(rejection_counts)

    def _draw_exercise(self, rng: Random) -> GeneratedExercise | RejectionReason:
        """Draw one table with `rng`, and return its exercise or the reason to reject it."""
        is_pruning = self.ask == "pruning"
        row_count = MAX_DRAWN_ROWS if is_pruning else self.row_count
        theme = rng.choice(THEMES)
        if self.source:
            cells = sample_table(self.source, get_usable_columns(self.source), rng, row_count)
        else:
            cells = generate_table(
                theme,
                rng,
                row_count,
                has_numeric_column=self.has_numeric_column,
                is_regression=bool(self.options.regression),
                is_noisy=bool(self.method.max_depth),
            )
        table = cells[: self.row_count + 1]
        if is_pruning and not self.source:
            table = add_label_noise(table, rng, LABEL_NOISE)
        result = self._build_exercise(table, None if self.source else theme.row_description)
        if is_pruning and isinstance(result, GeneratedExercise):
            return self._add_validation_rows(result, cells[0], cells[self.row_count + 1 :], rng)
        return result

    def _build_exercise(
        self, cells: TextTable, row_description: str | None
    ) -> GeneratedExercise | RejectionReason:
        """Return the exercise for the table `cells`, or the reason to reject it.

        The table is parsed from its CSV text, as `check` will parse it.
        """
        if _canonicalize_table(cells) in self.assigned_tables:
            return RejectionReason.DUPLICATE
        header = cells[0]
        text = format_csv_table(cells)
        read_options = get_read_options(self.source, header)
        try:
            data = read_dataset_file(io.StringIO(text), **read_options)
        except MinitreeError:
            return RejectionReason.UNREADABLE
        names = [attribute.name for attribute in (*data.attributes, data.target.attribute)]
        has_valid_target = data.target_kind == "classes" or self.options.regression
        if len(data) != self.row_count or names != header or not has_valid_target:
            return RejectionReason.UNREADABLE
        data = data.replace(name="the table", notes=())
        unpruned_method = self.method._replace(prune=None, collapse=False)
        tree = fit_tree(
            data, unpruned_method, self.options.omit("prune", *PRUNER_BY_OPTION), traced=True
        )
        if reason := find_rejection_reason(tree, is_tree_shown=self.ask == "pruning"):
            return reason
        require_trace(tree).for_students = True
        if self.ask != "pruning" and (self.method.prune or self.method.collapse):
            pruned_tree = fit_tree(data, self.criterion, self.options)
            if _list_splits(pruned_tree) != _list_splits(tree):
                return RejectionReason.CHANGED_BY_PRUNING
        return GeneratedExercise(0, text, read_options, tree, row_description, self.ask)

    def _add_validation_rows(
        self, exercise: GeneratedExercise, header: list[str], spare_rows: TextTable, rng: Random
    ) -> GeneratedExercise | RejectionReason:
        """Return `exercise` pruned with a sample of `spare_rows`, or the reason to reject it."""
        data = exercise.data
        unpruned_tree = exercise.tree
        attributes = [*data.attributes, data.target.attribute]
        spare_rows = [
            row
            for row in spare_rows
            if not any(
                attribute.find_unseen_values([value]) for attribute, value in zip(attributes, row)
            )
        ]
        if len(spare_rows) < VALIDATION_ROWS:
            return RejectionReason.UNREADABLE
        if not all(has_unique_majority(node) for node, _ in iter_preorder(unpruned_tree.root)):
            return RejectionReason.NEAR_TIE
        # Real rows allow few keys, so there the unpruned tree and a single leaf are keys too.
        excluded_sizes = () if self.source else (1, unpruned_tree.size.nodes)
        if count_prunings(unpruned_tree.root) - len(excluded_sizes) < KEY_COUNT:
            return RejectionReason.TOO_FEW_PRUNINGS

        def generate_candidates() -> Iterator[GeneratedExercise]:
            for _ in range(MAX_DRAWS):
                rows = rng.sample(spare_rows, VALIDATION_ROWS)
                if not self.source:
                    rows = add_label_noise(rows, rng, LABEL_NOISE)
                text = format_csv_table([header, *rows])
                keywords = load_validation_rows(data, {"validation": io.StringIO(text)})
                options = replace(self.options, validation=keywords["validation"])
                tree = fit_tree(data, self.criterion, options, traced=True)
                if tree.size.nodes not in excluded_sizes and not has_redundant_split(tree):
                    require_trace(tree).for_students = True
                    yield exercise._replace(tree=tree, grown=unpruned_tree, validation_csv=text)

        return choose_among_keys(generate_candidates(), rng) or RejectionReason.TOO_FEW_PRUNINGS


def _make_no_table_error(rejection_counts: Counter[RejectionReason]) -> MinitreeError:
    """Return an error that lists `rejection_counts`, with advice for the most common reason."""
    ranked = rejection_counts.most_common()
    counts = ", ".join(f"{count:,} {reason}" for reason, count in ranked)
    top_reason = ranked[0][0]
    advice = _ADVICE[top_reason]
    pruning_reason = RejectionReason.CHANGED_BY_PRUNING
    if top_reason != pruning_reason and rejection_counts[pruning_reason]:
        advice = t"{advice}; or {_ADVICE[pruning_reason]}"
    return MinitreeError(t"no fair table was found: {counts}; {advice}")


def _canonicalize_table(cells: TextTable) -> Hashable:
    """Return a hashable form of `cells` that ignores the order of the rows and columns."""
    header, *rows = cells
    return frozenset(Counter(frozenset(zip(header, row)) for row in rows).items())


def _list_splits(tree: FittedTree) -> list[Split | None]:
    """Return the split of each node of `tree` in preorder, with None for a leaf."""
    return [node.split for node, _ in iter_preorder(tree.root)]
