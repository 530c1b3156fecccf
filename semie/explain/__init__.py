"""Explains a judge's decisions, shows what another judge would have decided, and teaches the judge from labels."""
