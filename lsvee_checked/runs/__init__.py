"""Puts a learner, an environment and a monitor together, and says what came of it."""
