"""The benchmark harness: tasks, graders, result rows and their statistics."""
