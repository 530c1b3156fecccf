"""Plans a benchmark's runs, makes them, and stores them in a folder."""
