"""Plans a benchmark's runs, executes them, and stores the results in a folder."""
