"""The one picture of a run: tree, chart and inspector, for the page, the export and notebooks."""
