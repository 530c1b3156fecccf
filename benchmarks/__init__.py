"""Measurements behind the manual's figures. They are not installed with the package."""
