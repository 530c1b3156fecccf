"""Runs the command line, as `python -m semie`."""

from semie.cli import main

raise SystemExit(main())
