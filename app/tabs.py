"""The page's tabs. Importing this registers every action."""

from importlib import import_module

# Each is a folder beside this file. Its actions are in tab.py, its drawing code in tab.js, and the requests to
# precompute for a static site in precompute.py.
TABS = ("explore", "learn", "compare", "questions", "clusters")

for _folder in ("shell", *TABS):
    import_module(f"semie.app.{_folder}.tab")
