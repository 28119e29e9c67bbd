"""The output formats, their file extensions, and what each can represent."""

from collections.abc import Sequence

from minitree.errors import ByInterface, MinitreeError, make_unknown_name_error

EXTENSIONS = {  # the default extension is first
    "text": (".txt",),
    "markdown": (".md",),
    "latex": (".tex",),
    "json": (".json",),
    "csv": (".csv",),
    "rules": (".rules",),
    "dot": (".dot", ".gv"),
    "mermaid": (".mmd", ".mermaid"),
    "svg": (".svg",),
    "html": (".html", ".htm"),
    "python": (".py",),
}
FORMATS = [name for name in EXTENSIONS if name != "csv"]  # of a tree's report
DOCUMENT_FORMATS = ["text", "markdown", "latex", "html"]  # of any sequence of blocks
SOLUTION_FORMATS = ["text", "markdown", "latex", "json"]  # of a worked solution or a grade
COMPARISON_FORMATS = [*SOLUTION_FORMATS, "csv", "html"]
STUDY_FORMATS = [*COMPARISON_FORMATS, "svg"]  # SVG is the chart of mean ranks


def validate_format(name: str, supported: Sequence[str]) -> None:
    """Raise `MinitreeError` unless the format `name` is in `supported`."""
    if name not in supported:
        raise make_unknown_name_error("format", name, supported)


def check_ensemble_format(format: str, has_plots: bool) -> None:
    """Raise `MinitreeError` unless `format` can represent an ensemble."""
    validate_format(format, FORMATS)
    if format not in (*DOCUMENT_FORMATS, "json") and not (format == "svg" and has_plots):
        subject = ByInterface(f"format={format!r}", format)
        member = ByInterface("member(number)", "--member K")
        raise MinitreeError(t"{subject} cannot show an ensemble; pick one tree with {member}")
