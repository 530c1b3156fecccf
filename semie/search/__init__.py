"""The search loop, and the interchangeable parts from which each decoder is built."""
