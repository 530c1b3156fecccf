"""The Gradio page. Each tab is one file here and one script in static/."""
