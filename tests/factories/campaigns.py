import csv
import io
import json

from lxml import html

from tests.factories.bank import photo
from tests.factories.books import zipped


def submit(client, path, button=None, **changes):
    """Send a page's form as a browser would: the one with this `button`, or else the first."""
    page = html.fromstring(client.get(path).text)
    wanted = f"[.//button[normalize-space()='{button}']]" if button else ""
    [form, *_] = page.xpath(f"//main//form[@method='post']{wanted}")
    values = {}
    for name, value in form.form_values():
        values.setdefault(name, []).append(value.removeprefix("\n").replace("\n", "\r\n"))
    for pressed in form.xpath(f".//button[@name][normalize-space()='{button}']")[:1]:
        values[pressed.get("name")] = pressed.get("value", "")
    return client.post(form.action or path, values | changes, follow=True)


def rows_of(response):
    text = response.getvalue().decode("utf-8-sig")
    return list(csv.DictReader(io.StringIO(text, newline="")))


def small_book():
    """A zip to upload: three sections, each with one picture."""
    topics = ["windmill", "volcano", "glacier"]
    sections = [
        {
            "id": f"1.{n}",
            "title": f"The {topic}",
            "subsections": [
                {
                    "id": f"1.{n}/1",
                    "title": f"How a {topic} works",
                    "paragraphs": [f"A {topic} changes the land around it. People have studied it for centuries."],
                    "concepts": [topic],
                    "images": [f"{topic}.jpg"],
                }
            ],
        }
        for n, topic in enumerate(topics, 1)
    ]
    pictures = {f"{topic}.jpg": photo(n) for n, topic in enumerate(topics)}
    return zipped({"book.json": json.dumps({"title": "Landscapes", "sections": sections}), **pictures})
