"""Moved to `annotation.tasks.questions`."""

from annotation.tasks.questions import FLAG, HIGHLIGHT, SEPARATOR, Question, parse_questions

__all__ = ["FLAG", "HIGHLIGHT", "SEPARATOR", "Question", "parse_questions"]
