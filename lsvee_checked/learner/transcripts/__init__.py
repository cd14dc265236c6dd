"""A run written down for `lsvee coq`: the files' formats, and the listeners that write them."""
