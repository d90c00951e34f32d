"""Reading text and tables as people save them, and writing CSV that is safe in a spreadsheet."""

from enrich_site.tables.decoding import decode, encoding_of
from enrich_site.tables.reading import MissingColumn, Row, Table, read_table
from enrich_site.tables.writing import ROWS_PER_CHUNK, csv_lines

__all__ = ["ROWS_PER_CHUNK", "MissingColumn", "Row", "Table", "csv_lines", "decode", "encoding_of", "read_table"]
