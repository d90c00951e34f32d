import io

import openpyxl


def workbook(*rows, **other_sheets):
    """The bytes of an .xlsx file, whose first sheet holds `rows`."""
    return saved(open_workbook(*rows, **other_sheets))


def open_workbook(*rows, **other_sheets):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for title, sheet_rows in other_sheets.items():
        sheet = book.create_sheet(title)
        for row in sheet_rows:
            sheet.append(row)
    return book


def saved(book):
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()
