"""Where the paper's appendix is wrong: each failure computed as printed, and then with its repair."""
