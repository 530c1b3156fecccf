"""Measures the judge and the grader on prompts that nothing was trained or tuned on."""
