"""Semantic entropy over a set of questions: is the model making its answers up?"""
