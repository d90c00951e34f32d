"""Scripted raters and researchers, who know Enrich only through HTTP."""

from lxml import html


def send_form(browser, path, **fields):
    """Post a signed-in page's form. The browser must have opened a page with a form before."""
    fields["csrfmiddlewaretoken"] = browser.cookies["csrftoken"]
    return browser.post(path, data=fields).raise_for_status()


def checked_inputs(page):
    """The [name, value] of every ticked choice and of the marked spans on a rater's page."""
    inputs = html.fromstring(page).xpath("//main//form//input[@checked or @name='spans']")
    return [[field.name, field.get("value")] for field in inputs if field.get("value")]


def answer_pages(client, token, random, most=100):
    """Submit pages of random answers through the API. Return how many, and the last reply."""
    path = f"/api/rate/{token}/"
    task = client.get(path).raise_for_status().json()
    pages = 0
    while "page" in task and pages < most:
        answers = {}
        for question in task["questions"]:
            if question["required"]:
                answers[question["name"]] = [_choose(question, random)]
            elif question["kind"] == "text":
                answers[question["name"]] = [f"Scripted comment {random.randrange(10**6)}: “größer”, 5 µm"]
        spans = [[0, task["text"].index(".")]] if ["marked"] in answers.values() else []
        reply = client.post(path, json={"page": task["page"], "answers": answers, "spans": spans})
        assert reply.is_success, reply.text
        task = reply.json()
        pages += 1
    return pages, task


def _choose(question, random):
    values = [choice["value"] for choice in question["choices"]]
    # The first choice twice, so that screening lets enough pairs through.
    return random.choice([values[0], *values])
