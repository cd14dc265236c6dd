"""The paper as an executable specification, in exact arithmetic.

Krishnamurthy, Agarwal and Langford, "PAC Reinforcement Learning with Rich Observations" (2016).
`model` and `truth` say what is so, `claims` what the paper says about it, `schedules` how many
samples it asks for, and `reference` what its pseudocode does.
"""
