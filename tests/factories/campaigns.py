import csv
import io

from lxml import html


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
    text = b"".join(response.streaming_content).decode("utf-8-sig")
    return list(csv.DictReader(io.StringIO(text, newline="")))
