"""The check that nothing vanishes in silence.

A source is counted a second time, by plain walks that share only the parsers with its reader. Whatever that count
finds, and neither the blocks nor the reader's own omissions hold, is named in the import report.
"""
