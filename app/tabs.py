"""The page's tabs. Importing this registers every action."""

from importlib import import_module

# Each is a folder beside this file, with its actions in tab.py, its picture in tab.js and a site's replies in ahead.py.
TABS = ("explore", "learn", "compare", "questions", "clusters")

for _folder in ("shell", *TABS):
    import_module(f"semie.app.{_folder}.tab")
