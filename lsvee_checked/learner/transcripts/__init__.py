"""Transcripts: all that a learner saw and decided in one run, as data for `lsvee coq` to replay."""
