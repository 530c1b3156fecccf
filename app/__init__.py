"""The Gradio page. Each tab is a folder here, which holds its actions in tab.py and its scripts."""
