"""Draws a run as a tree, a chart and an inspector, for the web page, exported files and notebooks."""
