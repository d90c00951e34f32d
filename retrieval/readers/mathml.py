"""MathML as it is stored."""

from retrieval.formulas import prepare_mathml as prepare

__all__ = ["prepare"]
