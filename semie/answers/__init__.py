"""Finding a response's final answer, and telling whether it is right."""
