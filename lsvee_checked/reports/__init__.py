"""Results for people and for files: terminal, trace, HTML and plots."""
