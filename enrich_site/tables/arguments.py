"""How a command asks for a file's encoding. Apart from `fields`, because the REST framework is slow to load."""

from argparse import ArgumentParser, ArgumentTypeError

from enrich_site.errors import InputError
from enrich_site.tables.decoding import check_encoding

HELP = "for text that is not in UTF-8 or UTF-16, such as cp1252 or mac-roman"


def add_encoding_argument(parser: ArgumentParser) -> None:
    parser.add_argument("--encoding", type=_encoding_argument, default="", help=HELP)


def _encoding_argument(named: str) -> str:
    try:
        return check_encoding(named) if named else ""
    except InputError as error:
        raise ArgumentTypeError(str(error)) from error
