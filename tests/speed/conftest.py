"""These scripts are run by hand, and write docs/experiments/speed.md. None of them is a test."""

collect_ignore_glob = ["*"]
