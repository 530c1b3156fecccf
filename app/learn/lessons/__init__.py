"""The numbers behind the Learn tab, worked out by the library itself on models small enough to check on paper.

Lessons 1, 3, 4, 5 and 10 use the table model and the perfect judge of toy.py. Lesson 2 uses the recorded runs' NLI
scores, with model-labelled truths, and lesson 6 four picked questions of the recorded set. Lesson 7 sums exactly over
independent samples. Lesson 8 simulates the theorem's setting, whose values the real search does not have. Lesson 9
counts a real run's tokens. Lesson 10's settings favour SEMIE, so that its plot has a trade-off to read.
"""
