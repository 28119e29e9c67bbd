"""CCPDT on payments.csv."""

import minitree
from minitree.core.node import bottom_up
from minitree.criteria import ccp, hellinger, id3
from minitree.document.steps import format_formula, format_sum
from minitree.pruning import fisher
from minitree.stats import entropy, fisher_exact
from walks import Example, format_cell, format_equation, format_table, format_tree, join_paragraphs

PAYMENTS = Example("payments.csv", "ccp", counts="rows")
UNPRUNED_TREE = minitree.fit(PAYMENTS.data, "ccp", prune="none")
BRANCH_NODES = [node for node in bottom_up(UNPRUNED_TREE.root) if node.split]

format_rows = PAYMENTS.format_rows


def format_confidences():
    """Tabulate the confidence, tpr, fpr and CCP of each branch."""
    table_rows = []
    for name, table in PAYMENTS.get_tables().items():
        CCs = ccp.class_confidences(table).counts
        for (value, counts), CC in zip(PAYMENTS.get_branches(name), CCs):
            tpr, fpr = map(format_equation, map("{:g}/{:g}".format, counts, table.class_sizes), CC)
            confidence = counts[0] / sum(counts)
            table_rows.append([f"{name} = {value}", counts, confidence, tpr, fpr, ccp.ccp(CC)[0]])
    return format_table(
        ["branch", format_cell(table.classes), "confidence", "$tpr$", "$fpr$", "CCP"], table_rows
    )


def format_unpruned_tree():
    """Draw the tree before pruning."""
    return format_tree(UNPRUNED_TREE, numbers=True)


def format_distances():
    """Tabulate the Hellinger distance of each attribute."""
    table_rows = []
    for name, table in PAYMENTS.get_tables().items():
        terms = format_sum("(√{} − √{})²", *zip(*ccp.class_confidences(table).counts))
        table_rows.append([name, format_equation(f"√({terms})", hellinger.score(table))])
    return format_table(["attribute", "$d$"], table_rows)


def format_gains():
    """Tabulate the CCP gain and the information gain of each attribute."""
    table_rows = []
    for name, table in PAYMENTS.get_tables().items():
        CCs = ccp.class_confidences(table).counts
        terms = format_sum(
            "{}·{}", [sum(CC) / 2 for CC in CCs], [entropy(ccp.ccp(CC)) for CC in CCs]
        )
        table_rows.append(
            [name, format_equation(f"1 − ({terms})", ccp.gain(table)), id3.gain(table)]
        )
    return format_table(["attribute", "CCP gain", "plain gain"], table_rows)


def format_tie_break():
    """Tabulate how the Hellinger distance breaks the tie at the root."""
    root = PAYMENTS.root
    top_candidates = ccp.find_top_candidates(root.candidates)
    table_rows = [
        [
            PAYMENTS.get_attribute_name(candidate),
            candidate.score,
            "yes" if candidate in top_candidates else "no",
            hellinger.score(candidate.table),
        ]
        for candidate in root.candidates
    ]
    ccp_root = PAYMENTS.get_attribute_name(root.best)
    id3_root = minitree.fit(PAYMENTS.data, "id3").nodes[1].column
    return join_paragraphs(
        format_table(["attribute", "CCP gain", "largest", "$d$"], table_rows),
        f"The root is **{ccp_root}**. The plain gain would choose {id3_root}.",
    )


def format_pruning_order():
    """Return a sentence that lists the branch nodes in bottom-up order."""
    node_numbers = format_cell([node.number for node in BRANCH_NODES])
    return f"The branch nodes are visited in the order {node_numbers}."


def format_p_values():
    """Tabulate Fisher's exact test of each branch, and expand one p-value."""
    table_rows = []
    for node in BRANCH_NODES:
        for child, (j, (a, b, c, d)) in zip(
            node.children.values(), fisher.iter_branch_tables(node)
        ):
            branch = UNPRUNED_TREE.nodes[child.number].condition
            p = fisher_exact(a, b, c, d)
            table_rows.append([node.number, branch, UNPRUNED_TREE.classes[j], (a, b, c, d), p])
    _, (a, b, c, d) = min(
        fisher.iter_branch_tables(BRANCH_NODES[0]), key=lambda test: fisher_exact(*test[1])
    )
    numerator = " + ".join(
        format_formula("C({}, {})·C({}, {})", a + b, k, c + d, a + c - k)
        for k in range(a, a + min(b, c) + 1)
    )
    equation = format_equation(
        f"({numerator})/C({a + b + c + d}, {a + c})", fisher_exact(a, b, c, d)
    )
    return join_paragraphs(
        format_table(["node", "branch", "for the class", "$a, b, c, d$", "$p$"], table_rows),
        format_table([f"The smallest $p$ of node {BRANCH_NODES[0].number}, by hand"], [[equation]]),
    )


def format_pruning_outcomes():
    """Tabulate the smallest p-value and the pruning outcome of each branch node."""
    outcomes = {result.number: result.outcome for result in PAYMENTS.tree.trace.verdicts}
    table_rows = [
        [
            node.number,
            min(fisher_exact(*table) for _, table in fisher.iter_branch_tables(node)),
            outcomes[node.number],
        ]
        for node in BRANCH_NODES
    ]
    return format_table(["node", "smallest $p$", "outcome"], table_rows)


def format_pruned_tree():
    """Draw the tree after pruning."""
    return format_tree(PAYMENTS.tree, numbers=True)
