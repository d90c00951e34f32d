"""An author's own TeX commands, expanded within limits."""

import re
from dataclasses import dataclass

from retrieval.formulas.elements import UnreadableFormulaError

MAX_TEX_CHARACTERS = 10_000
MAX_EXPANSIONS = 1_000

COMMAND = re.compile(r"\\(?:[A-Za-z]+|.)", re.DOTALL)
_TOKEN = re.compile(rf"{COMMAND.pattern}|\S", re.DOTALL)
_DEFINITION = re.compile(
    r"\\(?P<how>(?:new|renew|provide)command|DeclareMathOperator|g?def)(?P<star>\*?)\s*"
    r"(?:\{\s*\\(?P<braced>[A-Za-z]+)\s*\}|\\(?P<bare>[A-Za-z]+))\s*"
    r"(?:\[\d\]\s*(?:\[(?P<default>[^\]]*)\])?|(?:#\d)*)"
)
_OPTIONAL_ARGUMENT = re.compile(r"\s*\[([^\]]*)\]")
_ENDS_IN_COMMAND = re.compile(r"\\[A-Za-z]+$")
_PARAMETER = re.compile(r"(?<!\\)#([1-9])")


@dataclass(frozen=True)
class _Macro:
    body: str
    default: str | None = None  # of the first argument, if that is optional


class Macros:
    """The commands that one book has defined so far. `bodies` has TeX by name, such as {"R": r"\\mathbb{R}"}."""

    def __init__(self, bodies: dict[str, str] | None = None) -> None:
        self._macros = {name.removeprefix("\\"): _Macro(body) for name, body in (bodies or {}).items()}

    def learn(self, tex: str) -> str:
        """Remember the definitions in some TeX, and return the rest of it."""
        rest = ""
        position = 0
        while definition := _DEFINITION.search(tex, position):
            rest += tex[position : definition.start()]
            body, position = read_argument(tex, definition.end())
            if definition["how"] == "DeclareMathOperator":
                body = rf"\operatorname{definition['star']}{{{body}}}"
            self._macros[definition["braced"] or definition["bare"]] = _Macro(body, definition["default"])
        return rest + tex[position:]

    def expand(self, tex: str) -> str:
        """The TeX without any of these commands."""
        position = 0
        expansions = 0
        while command := COMMAND.search(tex, position):
            macro = self._macros.get(command[0][1:])
            if macro is None:
                position = command.end()
                continue
            expansions += 1
            if expansions > MAX_EXPANSIONS:
                raise UnreadableFormulaError(f"It uses its own commands more than {MAX_EXPANSIONS:,} times.")
            body, end = _filled(macro, tex, command.end())
            position = command.start()
            tex = _joined([tex[:position], body, tex[end:]])
        return tex


def check_length(tex: str) -> str:
    if len(tex) > MAX_TEX_CHARACTERS:
        raise UnreadableFormulaError(f"It is longer than {MAX_TEX_CHARACTERS:,} characters.")
    return tex


def read_argument(tex: str, position: int) -> tuple[str, int]:
    """The group or the single token at this position, without its braces, and where it ends."""
    depth = 0
    start = position
    for found in _TOKEN.finditer(tex, position):
        if not depth and found[0] != "{":
            return found[0], found.end()
        if found[0] == "{":
            if not depth:
                start = found.end()
            depth += 1
        elif found[0] == "}":
            depth -= 1
            if not depth:
                return tex[start : found.start()], found.end()
    raise UnreadableFormulaError("A command lacks its argument, or a brace is never closed.")


def _filled(macro: _Macro, tex: str, position: int) -> tuple[str, int]:
    """The macro's body with the arguments that start at this position, and where they end."""
    arguments = []
    if macro.default is not None:
        optional = _OPTIONAL_ARGUMENT.match(tex, position)
        arguments.append(optional[1] if optional else macro.default)
        position = optional.end() if optional else position
    count = max(map(int, _PARAMETER.findall(check_length(macro.body))), default=0)
    while len(arguments) < count:
        argument, position = read_argument(tex, position)
        arguments.append(argument)
    pieces = _PARAMETER.split(macro.body)
    pieces[1::2] = [arguments[int(number) - 1] for number in pieces[1::2]]
    return _joined(pieces), position


def _joined(pieces: list[str]) -> str:
    """A space keeps a command's name from running into a letter after it."""
    tex = ""
    for piece in pieces:
        if piece[:1].isalpha() and _ENDS_IN_COMMAND.search(tex[-40:]):
            tex += " "
        tex = check_length(tex + piece)
    return tex
