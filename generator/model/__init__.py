"""The types that pass between the stages. Nothing here reads, computes or publishes."""
