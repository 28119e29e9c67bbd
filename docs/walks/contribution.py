"""Contribution-factor ID3 on plants.csv."""

import minitree
from minitree.criteria import contribution, id3
from minitree.document.steps import format_formula, format_sum
from minitree.stats import entropy
from walks import Example, format_cell, format_equation, format_table, format_tree, join_paragraphs

PLANTS = Example("plants.csv", "contribution")
ID3_TREE = minitree.fit(PLANTS.data, "id3")
NEW_ROWS = [
    {"field": "north", "spots": "large", "wilt": "no", "disease": "blight"},
    {"field": "east", "spots": "small", "wilt": "no", "disease": "rust"},
    {"field": "south", "spots": "large", "wilt": "yes", "disease": "blight"},
    {"field": "west", "spots": "small", "wilt": "yes", "disease": "blight"},
]

format_rows = PLANTS.format_rows


def _format_impurities(symbol, impurity, expand_formula):
    """Tabulate `impurity` at the root and in every branch, in a column headed `symbol`."""
    root = PLANTS.root.best.table
    groups = {"all rows": root.class_sizes} | {
        f"{name} = {value}": counts
        for name in PLANTS.get_tables()
        for value, counts in PLANTS.get_branches(name)
    }
    table_rows = []
    for label, counts in groups.items():
        fractions = [format_formula("{}/{}", count, sum(counts)) for count in counts if count]
        value = impurity(counts)
        table_rows.append(
            [label, counts, format_equation(expand_formula(fractions), value) if value else 0]
        )
    return format_table(["rows", format_cell(root.classes), symbol], table_rows)


def _format_weighted_mean(table, impurity):
    """Return the arithmetic of the mean of `impurity` over the branches of `table`."""
    return format_sum(
        format_formula("{{}}/{}·{{}}", table.n), table.branch_sizes, map(impurity, table.counts)
    )


def format_entropies():
    """Tabulate the entropy I at the root and in every branch."""
    return _format_impurities(
        "$I$", entropy, lambda p: "−" + " − ".join(f"{x}·log₂({x})" for x in p)
    )


def format_remainders():
    """Tabulate E(A) for each attribute."""
    table_rows = [
        [
            name,
            format_equation(
                _format_weighted_mean(table, entropy), id3.weighted_impurity(table, entropy)
            ),
        ]
        for name, table in PLANTS.get_tables().items()
    ]
    return format_table(["attribute", "$E(A)$"], table_rows)


def format_gains():
    """Tabulate the information gain of each attribute, and name the root of ID3."""
    table_rows = []
    for name, table in PLANTS.get_tables().items():
        arithmetic = format_formula(
            "{} − {}", entropy(table.class_sizes), id3.weighted_impurity(table, entropy)
        )
        table_rows.append([name, format_equation(arithmetic, id3.gain(table))])
    conclusion = f"ID3 splits on **{ID3_TREE.nodes[1].column}**."
    return join_paragraphs(format_table(["attribute", "Gain"], table_rows), conclusion)


def format_simplified_gains():
    """Tabulate the simplified entropy H₂, and each attribute's gain under it."""
    H2 = contribution.simplified_entropy
    table_rows = []
    for name, table in PLANTS.get_tables().items():
        arithmetic = (
            format_formula("{} − ", H2(table.class_sizes)) + f"({_format_weighted_mean(table, H2)})"
        )
        table_rows.append([name, format_equation(arithmetic, contribution.score(table))])
    return join_paragraphs(
        _format_impurities("$H_2$", H2, lambda p: f"−log₂({' + '.join(f'({x})²' for x in p)})"),
        format_table(["attribute", "Gain₂"], table_rows),
    )


def format_biased_candidates():
    """Tabulate A1, A2 and the attributes to correct at each node."""

    def format_names(candidates):
        return (
            format_cell([PLANTS.get_attribute_name(candidate) for candidate in candidates])
            or "none"
        )

    table_rows = [
        [
            node_number,
            [
                f"{PLANTS.get_attribute_name(candidate)} {format_cell(id3.gain(candidate.table))}"
                for candidate in candidates
            ],
            PLANTS.get_attribute_name(contribution.find_highest_gain_candidate(candidates)),
            format_names(contribution.find_most_valued_candidates(candidates)),
            format_names(contribution.find_biased_candidates(candidates)),
        ]
        for node_number, decision in PLANTS.decisions.items()
        if (candidates := decision.candidates)
    ]
    return format_table(["node", "plain gains", "A1", "A2", "to correct"], table_rows)


def format_contribution_factors():
    """Tabulate the contribution factor of each attribute that is corrected at the root."""
    table_rows = []
    for candidate in contribution.find_biased_candidates(PLANTS.root.candidates):
        table = candidate.table
        signs = [int(n_ij > 0) for branch in table.counts for n_ij in branch]
        arithmetic = f"({format_sum('{}', signs)})/{format_cell(table.n)}"
        counts = "; ".join(map(format_cell, table.counts))
        table_rows.append(
            [
                PLANTS.get_attribute_name(candidate),
                counts,
                format_equation(arithmetic, contribution.contribution_factor(table)),
            ]
        )
    return format_table(["attribute", "$n_{ij}$", "Contribute"], table_rows)


def format_corrected_scores():
    """Tabulate the scores before and after the correction, and draw the tree."""
    table_rows = []
    for before, after in zip(PLANTS.root.candidates, PLANTS.root.shortlist, strict=True):
        arithmetic = format_formula(
            "{}·(1 − {})", before.score, contribution.contribution_factor(before.table)
        )
        score = after.score if after == before else format_equation(arithmetic, after.score)
        table_rows.append([PLANTS.get_attribute_name(before), before.score, score])
    return join_paragraphs(
        format_table(["attribute", "Gain₂", "score"], table_rows),
        f"The root is now **{PLANTS.get_attribute_name(PLANTS.root.best)}**.",
        format_tree(PLANTS.tree, numbers=True),
    )


def format_predictions():
    """Tabulate both trees' predictions for `NEW_ROWS`, with accuracy and unknown rate."""
    test_data = minitree.from_rows(NEW_ROWS)
    trees = {"ID3": ID3_TREE, "with the factor": PLANTS.tree}

    def format_prediction(tree, row):
        return tree.predict(row) + ("" if tree.leaf(row).is_leaf else ", by no branch")

    table_rows = [
        [
            list(row.values())[:-1],
            row["disease"],
            *(format_prediction(tree, row) for tree in trees.values()),
        ]
        for row in NEW_ROWS
    ]
    scores = [minitree.evaluate(tree, test_data) for tree in trees.values()]
    table_rows.append(["**accuracy**", "", *(score.accuracy for score in scores)])
    table_rows.append(["**unknown rate**", "", *(score.unknown_rate for score in scores)])
    header = [format_cell(list(PLANTS.get_tables())), "disease", *trees]
    return join_paragraphs("ID3's tree:", format_tree(ID3_TREE), format_table(header, table_rows))
