"""Sentences on many subjects. How well a picture matches them tells how well it matches any text at all."""

from pathlib import Path

REFERENCES = Path(__file__).with_name("references.txt").read_text(encoding="utf-8").splitlines()
