"""`python -m semie`."""

from semie.cli import main

raise SystemExit(main())
