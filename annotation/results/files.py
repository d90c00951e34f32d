"""Every table, plot and text of the results, by name."""

from annotation.results.analysis import analysis_of
from annotation.results.citing import main_sentence
from annotation.results.latex import latex_table
from annotation.results.methods import methods_paragraph
from annotation.results.study import Study
from annotation.results.tables import ResultTable
from enrich_site.errors import InputError

PLOTS = ("sections", "position", "distribution", "types")  # the tables that can be drawn
METHODS = "methods.txt"
SENTENCE = "sentence.txt"


def table_names(study: Study) -> list[str]:
    return list(analysis_of(study).tables)


def compares_systems(study: Study) -> bool:
    return "comparison" in table_names(study)


def file_names(study: Study) -> list[str]:
    tables = table_names(study)
    names = []
    for name in tables:
        names += [f"{name}.csv", f"{name}.tex"]
    for name in PLOTS:
        if name in tables:
            names += [f"{name}.svg", f"{name}.pdf"]
    if compares_systems(study):
        names.append(SENTENCE)
    return [*names, METHODS]


def get_table(study: Study, name: str) -> ResultTable:
    tables = analysis_of(study).tables
    if name not in tables:
        raise InputError(f"These results have no table “{name}”. Choose from: {', '.join(tables)}.")
    make_table = tables[name]
    if name == "pictures":  # One for every mark of every figure would crowd the cache.
        return make_table(study)
    return study.cached(name, lambda: make_table(study))


def methods(study: Study) -> str:
    return methods_paragraph(study, get_table(study, "agreement"))


def get_file(study: Study, file_name: str, narrow: bool = False) -> bytes:
    """The content of one of `file_names`. With `narrow`, a plot fits a phone."""
    if file_name not in file_names(study):
        raise InputError(f"These results have no file “{file_name}”. Choose from: {', '.join(file_names(study))}.")
    if file_name == METHODS:
        return f"{methods(study)}\n".encode()
    if file_name == SENTENCE:
        return f"{main_sentence(study)}\n\n{study.signature}\n".encode()
    name, extension = file_name.split(".")
    table = get_table(study, name)
    if extension == "csv":
        return table.csv(study.signature).encode("utf-8-sig")  # Excel needs the byte order mark.
    if extension == "tex":
        return latex_table(table, study.signature).encode()

    from annotation.results.plots import plot_file  # Only a plot needs matplotlib.

    return study.cached(f"{file_name}, {narrow}", lambda: plot_file(study, name, table, extension, narrow))
