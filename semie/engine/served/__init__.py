"""Language models behind an OpenAI-style server. Nothing here imports torch."""
