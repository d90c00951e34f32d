"""What a paragraph or a run is like, by its own settings and by the styles that it inherits from."""

from dataclasses import dataclass

from retrieval.readers.markup import Element
from retrieval.readers.wordml.names import NAMESPACES, VAL, W, is_on, value, whole_number

Settings = dict[str, Element]  # by their tags, without the namespace
LONGEST_CHAIN = 100  # of styles that are based on each other, which may form a circle
LEAST_SHIFT = 4  # half points by which type must be raised or lowered to read as a power or an index
_SWITCHES = {"b": "strong", "i": "em", "u": "u", "strike": "s", "dstrike": "s"}
_COMPLEX_SCRIPT_SWITCHES = {"bCs": "strong", "iCs": "em"}
_TOGGLES = ("b", "i", "bCs", "iCs", "strike")  # Italic in an italic paragraph is upright.
_SCRIPTS = {"superscript": "sup", "subscript": "sub"}
_TAG_ORDER = ("strong", "em", "u", "s", "sup", "sub")


@dataclass(frozen=True)
class WordStyle:
    """A style, with what it inherits."""

    ids: tuple[str, ...]  # its own, then those that it is based on
    name: str  # in lower case
    paragraph: Settings
    run: Settings


class Styles:
    def __init__(self, root: Element) -> None:
        self._elements = {style.get(f"{W}styleId", ""): style for style in root.iter(f"{W}style")}
        self._known: dict[str, WordStyle] = {}
        self._paragraph_defaults = settings_in(root.find("w:docDefaults/*/w:pPr", NAMESPACES))
        self._run_defaults = settings_in(root.find("w:docDefaults/*/w:rPr", NAMESPACES))
        self._default_id = ""
        for style_id, style in self._elements.items():
            if style.get(f"{W}type") == "paragraph" and style.get(f"{W}default") in ("1", "true", "on"):
                self._default_id = style_id
        self.can_hide = any(is_on(switch) for switch in root.iter(f"{W}vanish"))

    def by_id(self, style_id: str) -> WordStyle:
        if style_id not in self._known:
            self._known[style_id] = self._inherit(style_id)
        return self._known[style_id]

    def of_paragraph(self, paragraph: Element) -> WordStyle:
        return self.by_id(value(paragraph, "w:pPr/w:pStyle") or self._default_id)

    def paragraph_settings(self, paragraph: Element) -> Settings:
        own = settings_in(paragraph.find(f"{W}pPr"))
        return self._paragraph_defaults | self.of_paragraph(paragraph).paragraph | own

    def run_layers(self, own: Settings, paragraph_style: WordStyle) -> list[Settings]:
        """Where the settings of a run come from, strongest first."""
        return [own, self._character_style(own).run, paragraph_style.run, self._run_defaults]

    def is_hidden(self, own: Settings, paragraph: Element) -> bool:
        """Whether the run or paragraph mark with these settings is hidden text."""
        if "vanish" in own:
            return is_on(own["vanish"])
        layers = self.run_layers(own, self.of_paragraph(paragraph))
        for table in paragraph.iterancestors(f"{W}tbl"):
            layers.append(self.by_id(value(table, "w:tblPr/w:tblStyle")).run)
        return any(is_on(layer.get("vanish")) for layer in layers)

    def emphasis(self, own: Settings, paragraph_style: WordStyle | None) -> tuple[str, ...]:
        """The HTML tags that show a run as Word does, outermost first.

        Give no paragraph style where its looks only say what the paragraph is, as a heading's bold does.
        """
        settings: Settings = {}
        if paragraph_style and paragraph_style.ids[0] != self._default_id:
            settings.update(paragraph_style.run)
        character_style = self._character_style(own)
        for name, setting in character_style.run.items():
            if name not in _TOGGLES:
                settings[name] = setting
            elif is_on(setting) and is_on(settings.get(name)):
                del settings[name]
            elif is_on(setting):
                settings[name] = setting
        settings.update(own)
        if character_style.name.endswith("hyperlink"):
            settings.pop("u", None)
        return _tags(settings)

    def _character_style(self, own: Settings) -> WordStyle:
        return self.by_id(own["rStyle"].get(VAL, "") if "rStyle" in own else "")

    def _inherit(self, style_id: str) -> WordStyle:
        chain: dict[str, Element] = {}
        next_id = style_id
        for _ in range(LONGEST_CHAIN):
            if not next_id or next_id not in self._elements:
                break
            chain[next_id] = self._elements[next_id]
            next_id = value(chain[next_id], "w:basedOn")
        if not chain:
            return WordStyle((style_id,), style_id.lower(), {}, {})
        paragraph: Settings = {}
        run: Settings = {}
        for element in reversed(chain.values()):
            paragraph.update(settings_in(element.find(f"{W}pPr")))
            run.update(settings_in(element.find(f"{W}rPr")))
        name = value(chain[style_id], "w:name") or style_id
        return WordStyle(tuple(chain), name.lower(), paragraph, run)


def settings_in(properties: Element | None) -> Settings:
    """The settings in a `w:pPr` or a `w:rPr`. Lists and fonts are inherited piece by piece, and so are taken apart."""
    settings: Settings = {}
    if properties is None:
        return settings
    for setting in properties.iterchildren(f"{W}*"):
        name = setting.tag[len(W) :]
        if name == "numPr":
            settings.update(settings_in(setting))
        elif name == "rFonts":
            for attribute in setting.attrib:
                settings[str(attribute)[len(W) :].removesuffix("Theme") + "Font"] = setting
        else:
            settings[name] = setting
    return settings


def strongest(layers: list[Settings], name: str) -> Element | None:
    for layer in layers:
        if name in layer:
            return layer[name]
    return None


def font_name(layers: list[Settings], slot: str) -> str:
    """The font for one range of characters, such as "ascii" or "hAnsi". A theme's font is given as ""."""
    fonts = strongest(layers, f"{slot}Font")
    if fonts is None or fonts.get(f"{W}{slot}Theme"):
        return ""
    return fonts.get(W + slot, "")


def _tags(settings: Settings) -> tuple[str, ...]:
    switches = _SWITCHES
    if is_on(settings.get("rtl")) or is_on(settings.get("cs")):
        switches = _SWITCHES | _COMPLEX_SCRIPT_SWITCHES
    tags = {tag for name, tag in switches.items() if name in settings and is_on(settings[name])}
    tags.add(_script(settings))
    return tuple(tag for tag in _TAG_ORDER if tag in tags)


def _script(settings: Settings) -> str:
    """The tag "sup" or "sub", or "" for type that stands on the line."""
    if "vertAlign" in settings and settings["vertAlign"].get(VAL) in _SCRIPTS:
        return _SCRIPTS[settings["vertAlign"].get(VAL, "")]
    shift = whole_number(settings["position"].get(VAL), 0) if "position" in settings else 0
    if abs(shift) < LEAST_SHIFT:
        return ""
    return "sup" if shift > 0 else "sub"
