"""Selection of the criterion among the functions in the editor."""

import ast
from symtable import symtable

from minitree.errors import MinitreeError, format_list


def resolve_criterion(code: str, file_name: str) -> str:
    """Return the `--criterion` value for `code`, which is stored in `file_name`.

    The criterion is `score`, or else the only top-level function that no other function uses.
    """
    try:
        symbols = symtable(code, file_name, "exec").get_symbols()
        statements = ast.parse(code).body
    except SyntaxError, ValueError:  # Loading the file reports the error, with its line number.
        return file_name
    functions = [node for node in statements if isinstance(node, ast.FunctionDef)]
    has_score = any(symbol.get_name() == "score" and symbol.is_local() for symbol in symbols)
    if has_score or not functions:
        return file_name
    helper_names = {
        node.id
        for function in functions
        for node in ast.walk(function)
        if isinstance(node, ast.Name) and node.id != function.name
    }
    names = dict.fromkeys(function.name for function in functions)
    entry_points = [name for name in names if name not in helper_names]
    if len(entry_points) != 1:
        raise MinitreeError(
            f"{file_name} has no function named score; rename the criterion to score "
            f"(the functions are {format_list(names)})"
        )
    return f"{file_name}:{entry_points[0]}"
