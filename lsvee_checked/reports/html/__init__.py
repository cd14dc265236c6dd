"""A run as one HTML page, with no script and nothing to fetch."""

from lsvee_checked.reports.html.page import run_to_html

__all__ = ["run_to_html"]
