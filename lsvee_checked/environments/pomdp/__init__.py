"""POMDPs in Cassandra's file format, as problems whose states are beliefs."""
