"""Reducing a part of a Word file to what Word shows: tracked changes accepted, and hidden text gone."""

from dataclasses import dataclass

from lxml import etree

from retrieval.readers.markup import Element, contains, is_inside, remove
from retrieval.readers.wordml.names import NAMESPACES, M, W
from retrieval.readers.wordml.report import WordReport
from retrieval.readers.wordml.styles import Styles, settings_in

_COMPATIBILITY = "{http://schemas.openxmlformats.org/markup-compatibility/2006}"
_UNDERSTOOD = {"wps", "wpg", "wpc", "wp14", "a14"}  # shapes and text boxes, groups and canvases of them
_DELETIONS = (f"{W}del", f"{W}moveFrom", f"{W}cellDel")
_FORMER_SETTINGS = (f"{W}rPrChange", f"{W}pPrChange", f"{W}trPrChange", f"{W}tcPrChange", f"{W}sectPrChange")
_CONTENT = (f"{W}t", f"{M}t", f"{W}sym", f"{W}drawing", f"{W}pict", f"{W}object")
_NOTE_MARKS = (f"{W}footnoteReference", f"{W}endnoteReference")
_FIELD_PARTS = (f"{W}fldChar", f"{W}instrText")


@dataclass
class _HiddenText:
    paragraph: Element
    content: Element
    formulas: set[Element]  # those that some of it stood in


def reduce_to_shown(root: Element, styles: Styles, report: WordReport) -> None:
    """Change the tree in place."""
    etree.strip_tags(root, etree.Comment, etree.ProcessingInstruction)
    choose_alternatives(root)
    changed = _accept_changes(root)
    hidden = []
    if styles.can_hide or contains(root, f"{W}vanish"):
        hidden = _remove_hidden(root, styles)
    # Reported last, so that a place quotes only words that show.
    for holder in changed:
        report.mention("tracked deletion", holder)
    for each in hidden:
        report.hidden(each.content, each.paragraph, len(each.formulas))


def choose_alternatives(root: Element) -> None:
    """Word writes newer things twice, the second time for older programs. Keep one of the two."""
    for alternatives in list(root.iter(f"{_COMPATIBILITY}AlternateContent")):
        chosen = _best(alternatives)
        for other in list(alternatives):
            if other is not chosen:
                alternatives.remove(other)
    etree.strip_tags(root, f"{_COMPATIBILITY}*")


def _best(alternatives: Element) -> Element | None:
    for choice in alternatives.iterchildren(f"{_COMPATIBILITY}Choice"):
        if _UNDERSTOOD.issuperset(choice.get("Requires", "").split()):
            return choice
    fallback = alternatives.find(f"{_COMPATIBILITY}Fallback")
    if fallback is not None and len(fallback):
        return fallback
    return alternatives.find(f"{_COMPATIBILITY}Choice")


def _accept_changes(root: Element) -> list[Element]:
    """Return the paragraph or table of each deletion."""
    etree.strip_elements(root, *_FORMER_SETTINGS)
    etree.strip_tags(root, f"{W}ins", f"{W}moveTo")
    joined = []
    changed = []
    for deletion in list(root.iter(*_DELETIONS)):
        holders = list(deletion.iterancestors())
        tags = [holder.tag for holder in holders[:3]]
        if not holders or holders[-1] is not root or f"{M}ctrlPr" in tags:
            continue  # It went with its row, or marks a formula's bar or bracket, which is the formula's business.
        if tags == [f"{W}rPr", f"{W}pPr", f"{W}p"]:
            joined.append(holders[2])
            continue
        if deletion.tag != f"{W}moveFrom":
            changed.append(next(deletion.iterancestors(f"{W}p", f"{W}tbl"), root))
        marks_its_holder = tags[0] in (f"{W}trPr", f"{W}tcPr", f"{W}rPr") and len(holders) > 1
        remove(holders[1] if marks_its_holder else deletion)
    for paragraph in reversed(joined):
        _join_to_next(paragraph)
    return changed


def _join_to_next(paragraph: Element) -> None:
    """The paragraph's mark was deleted, so its words open the next paragraph."""
    following = next(paragraph.itersiblings(f"{W}p", f"{W}tbl", f"{W}sdt"), None)
    if following is not None and following.tag == f"{W}p":
        following[:0] = [child for child in paragraph if child.tag != f"{W}pPr"]
    if not contains(paragraph, *_CONTENT, *_NOTE_MARKS, *_FIELD_PARTS):
        remove(paragraph)


def _remove_hidden(root: Element, styles: Styles) -> list[_HiddenText]:
    removed = []
    for paragraph in list(root.iter(f"{W}p")):
        if not is_inside(paragraph, root.tag):
            continue  # It is in a hidden text box.
        hidden = _take_hidden(paragraph, styles)
        if contains(hidden.content, *_CONTENT):
            removed.append(hidden)
        mark = settings_in(paragraph.find("w:pPr/w:rPr", NAMESPACES))
        if styles.is_hidden(mark, paragraph) and not contains(paragraph, *_CONTENT):
            etree.strip_elements(paragraph, f"{W}pStyle", f"{W}numPr")  # It takes no number in its list.
    return removed


def _take_hidden(paragraph: Element, styles: Styles) -> _HiddenText:
    hidden = _HiddenText(paragraph, etree.Element(f"{W}r"), set())
    for run in list(paragraph.iter(f"{W}r", f"{M}r")):
        is_own = next(run.iterancestors(f"{W}p"), None) is paragraph
        if is_own and styles.is_hidden(settings_in(run.find(f"{W}rPr")), paragraph):
            hidden.formulas.update(run.iterancestors(f"{M}oMath"))
            # A field may begin in hidden text and end outside it.
            hidden.content.extend([child for child in run if child.tag not in _FIELD_PARTS])
    return hidden
