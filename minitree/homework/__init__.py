"""Generate exercises, and parse and grade students' answers. This package writes no files."""
