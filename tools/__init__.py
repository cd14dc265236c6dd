"""Tools for developers. They run in a checkout, and are no part of the package."""
