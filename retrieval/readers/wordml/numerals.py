"""Numbers as Word's lists and notes write them."""

from string import ascii_lowercase

_ROMAN = {1000: "m", 900: "cm", 500: "d", 400: "cd", 100: "c", 90: "xc", 50: "l", 40: "xl", 10: "x"}
_ROMAN |= {9: "ix", 5: "v", 4: "iv", 1: "i"}
_RUSSIAN = "абвгдежзиклмнопрстуфхцчшщыэюя"
# After the last letter comes the first one twice.
_ALPHABETS = {
    "lowerLetter": ascii_lowercase,
    "upperLetter": ascii_lowercase.upper(),
    "russianLower": _RUSSIAN,
    "russianUpper": _RUSSIAN.upper(),
    "chicago": "*†‡§",
}
# These are known only as far as they are listed.
_SERIES = {
    "arabicAlpha": "أبتثجحخدذرزسشصضطظعغفقكلمنهوي",
    "arabicAbjad": "أبجدهوزحطيكلمنسعفصقرشتثخذضظغ",
    "hebrew1": "אבגדהוזחטי",
    "hebrew2": "אבגדהוזחטיכלמנסעפצקרשת",
    "aiueoFullWidth": "アイウエオカキクケコサシスセソタチツテト",
    "irohaFullWidth": "イロハニホヘトチリヌルヲワカヨタレソツネ",
    "ganada": "가나다라마바사아자차카타파하",
    "ideographTraditional": "甲乙丙丁戊己庚辛壬癸",
    "decimalEnclosedCircle": "①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳",
    "decimalEnclosedCircleChinese": "①②③④⑤⑥⑦⑧⑨⑩",
}
_DIGITS = {
    "decimal": "0123456789",
    "decimalHalfWidth": "0123456789",
    "decimalFullWidth": "０１２３４５６７８９",
    "hindiNumbers": "०१२३४५६७८९",
    "thaiNumbers": "๐๑๒๓๔๕๖๗๘๙",
    "ideographDigital": "〇一二三四五六七八九",
}
_COUNTING = ("chineseCounting", "japaneseCounting", "taiwaneseCounting")
LARGEST_SPELT = 780  # Word gives up on letters here.


def numeral(number: int, format: str) -> str | None:
    """The number in a format such as "lowerRoman", or None if we cannot write it so."""
    if format in ("none", "bullet"):
        return ""
    if format == "decimalZero":
        return f"{number:02}"
    if format in _DIGITS:
        return str(number).translate(str.maketrans("0123456789", _DIGITS[format]))
    if not 1 <= number <= LARGEST_SPELT:
        return None
    if format in _ALPHABETS:
        rounds, index = divmod(number - 1, len(_ALPHABETS[format]))
        return _ALPHABETS[format][index] * (rounds + 1)
    if format in _SERIES:
        return _SERIES[format][number - 1 : number] or None
    if format == "lowerRoman":
        return _roman(number)
    if format == "upperRoman":
        return _roman(number).upper()
    if format.startswith(_COUNTING) and number < 100:
        return _counted(number)
    return None


def _roman(number: int) -> str:
    letters = ""
    for worth, sign in _ROMAN.items():
        times, number = divmod(number, worth)
        letters += sign * times
    return letters


def _counted(number: int) -> str:
    digits = _DIGITS["ideographDigital"]
    tens, ones = divmod(number, 10)
    written = digits[tens] if tens > 1 else ""
    if tens:
        written += "十"
    if ones:
        written += digits[ones]
    return written
