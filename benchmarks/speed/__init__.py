"""The speed table of docs/speed.md: python -m benchmarks.speed"""
