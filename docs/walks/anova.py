"""ANOVA 1.0 and 2.0 on travel.csv."""

import minitree
from minitree.criteria import anova1, anova2
from minitree.document.steps import format_formula, format_number, format_sum
from walks import Example, format_cell, format_equation, format_table, format_tree, join_paragraphs

PAPER = Example("travel.csv", "anova2", ignore=["temp"])
EXTENDED = Example("travel.csv", "anova2")
ALPHA = minitree.method("anova2").alpha

format_rows = PAPER.format_rows


def _get_statistics(table):
    """Return S_A, S_T, n and r for `table`."""
    return (
        anova1.between_sum_of_squares(table),
        anova2.total_sum_of_squares(table),
        table.n,
        table.r,
    )


def format_branch_totals():
    """Tabulate n_i and T_i for each branch of each attribute."""
    table_rows = []
    for name, table in PAPER.get_tables().items():
        for (value, counts), T_i in zip(
            PAPER.get_branches(name), anova1.compute_branch_totals(table)
        ):
            equation = format_equation(format_sum("{}·{}", table.codes, counts), T_i)
            table_rows.append([f"{name} = {value}", counts, sum(counts), equation])
    return format_table(["branch", format_cell(table.classes), "$n_i$", "$T_i$"], table_rows)


def format_between_sums():
    """Tabulate S_A for each attribute, and name the root of ANOVA 1.0."""
    table_rows = []
    for name, table in PAPER.get_tables().items():
        T_i = anova1.compute_branch_totals(table)
        arithmetic = format_sum("{}²/{}", T_i, table.branch_sizes) + format_formula(
            " − {}²/{}", sum(T_i), table.n
        )
        table_rows.append([name, format_equation(arithmetic, anova1.between_sum_of_squares(table))])
    root = minitree.fit(PAPER.data, "anova1").nodes[1].column
    return join_paragraphs(
        format_table(["attribute", "$S_A$"], table_rows), f"ANOVA 1.0 splits on **{root}**."
    )


def format_expectations():
    """Tabulate E(S_A) for each attribute."""
    table_rows = []
    for name, table in PAPER.get_tables().items():
        S_A, S_T, n, r = _get_statistics(table)
        arithmetic = format_formula("({0} − 1)/({1} − {0})·({2} − {3}) + {3}", r, n, S_T, S_A)
        table_rows.append([name, format_equation(arithmetic, anova2.expectation(S_A, S_T, n, r))])
    return format_table(["attribute", "$E(S_A)$"], table_rows)


def format_total_sum():
    """Tabulate S_T at the root."""
    table = PAPER.root.best.table
    T = sum(anova1.compute_branch_totals(table))
    arithmetic = format_sum("{}²·{}", table.codes, table.class_sizes) + format_formula(
        " − {}²/{}", T, table.n
    )
    table_row = [table.class_sizes, format_equation(arithmetic, anova2.total_sum_of_squares(table))]
    return format_table([format_cell(table.classes), "$S_T$"], [table_row])


def _format_ratio(table):
    """Return the calculation of S_Ar for `table`."""
    S_A, S_T, n, r = _get_statistics(table)
    S_Ar = anova2.sum_of_squares_ratio(S_A, S_T, n, r)
    if n <= r:
        return f"{format_number(S_Ar)}, as $n \\le r$"
    return format_equation(format_formula("{}/{}", S_A, anova2.expectation(S_A, S_T, n, r)), S_Ar)


def format_ratios():
    """Tabulate S_Ar for each attribute, and name the root of ANOVA 2.0."""
    table_rows = [[name, _format_ratio(table)] for name, table in PAPER.get_tables().items()]
    conclusion = f"ANOVA 2.0 prefers **{PAPER.get_attribute_name(PAPER.root.best)}**."
    return join_paragraphs(format_table(["attribute", "$S_{Ar}$"], table_rows), conclusion)


def format_alpha_tests():
    """Tabulate the comparison of S_Ar with α at each node, and draw the tree."""
    table_rows = []
    for node_number, decision in PAPER.decisions.items():
        for name, table in PAPER.get_tables(node_number).items():
            S_A, S_T, n, r = _get_statistics(table)
            passes = "yes" if anova2.score(table) > ALPHA else "no"
            if decision.best and name == PAPER.get_attribute_name(decision.best):
                passes = f"**{passes}**"
            table_rows.append([node_number, name, (n, r), S_A, S_T, _format_ratio(table), passes])
    header = ["node", "attribute", "$n, r$", "$S_A$", "$S_T$", "$S_{Ar}$", f"above {ALPHA}"]
    return join_paragraphs(format_table(header, table_rows), format_tree(PAPER.tree, numbers=True))


def format_class_codings():
    """Tabulate the scores and the root under four codings of the classes."""
    codings = {
        "$j$": lambda j: j,
        "$j + 1000$": lambda j: j + 1000,
        "$0.01 j + 100$": lambda j: 0.01 * j + 100,
        "$2^j$": lambda j: 2**j,
    }
    table_rows = []
    tables = PAPER.get_tables()
    for label, encode in codings.items():
        class_codes = {class_name: encode(j) for class_name, j in PAPER.tree.class_codes.items()}
        scores = [
            anova2.score(minitree.Table(table.counts, list(class_codes.values())))
            for table in tables.values()
        ]
        tree = minitree.fit(PAPER.data, "anova2", class_codes=class_codes)
        table_rows.append(
            [label, list(class_codes.values()), *scores, tree.nodes[1].column or "a leaf"]
        )
    return format_table(["codes", format_cell(list(class_codes)), *tables, "root"], table_rows)


def format_f_statistics():
    """Tabulate F for each attribute, and the S_Ar that follows from it."""
    table_rows = []
    for name, table in PAPER.get_tables().items():
        S_A, S_T, n, r = _get_statistics(table)
        F = anova2.f_statistic(S_A, S_T, n, r)
        arithmetic = format_formula("({}/{})/({}/{})", S_A, r - 1, S_T - S_A, n - r)
        S_Ar = format_equation(format_formula("{0}/(1 + {0})", F), anova2.score(table))
        table_rows.append([name, format_equation(arithmetic, F), S_Ar])
    return format_table(["attribute", "$F$", "$S_{Ar}$"], table_rows)


def format_search_penalty():
    """Tabulate the best threshold of temp, before and after the search penalty."""
    [best] = [
        candidate
        for candidate in EXTENDED.root.candidates
        if EXTENDED.get_attribute_name(candidate) == "temp"
    ]
    table = best.table
    t = best.table.tried
    F = anova2.f_statistic(*_get_statistics(table))
    penalized_score = anova2.score(table)
    penalized_F = penalized_score / (1 - penalized_score)
    table_rows = [
        [
            f"{format_cell(table.classes)} on each side",
            " and ".join(map(format_cell, table.counts)),
        ],
        ["the paper's $S_{Ar}$", _format_ratio(table)],
        ["$F$", F],
        ["$F'$", format_equation(format_formula("{} − ln({})", F, t), penalized_F)],
        [
            "$S_{Ar}$ after the charge",
            format_equation(format_formula("{0}/(1 + {0})", penalized_F), penalized_score),
        ],
    ]
    header = [f"temp ≤ {format_number(best.split.threshold)}", f"the best of {t} thresholds"]
    root_name = EXTENDED.get_attribute_name(EXTENDED.root.best)
    conclusion = f"With temp in the table, the root is **{root_name}**."
    return join_paragraphs(format_table(header, table_rows), conclusion)
