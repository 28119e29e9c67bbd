"""Documents made of blocks, and their text, Markdown, HTML and LaTeX writers."""
