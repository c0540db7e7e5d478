"""A study as a table in text and LaTeX, as figures, as CSV and as a page."""
