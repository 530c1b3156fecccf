"""The judges, which decide whether two samples mean the same. `registry.py` lists them."""
