from tests.factories.books import book_from_markdown

CITING_BOOK = """# Restless Earth

## Volcanoes

The ground is rarely still. Glowing lava pours from the crater of Mount Etna (Figure 1). It cools <b>slowly</b>.

![A red river](etna.jpg "Figure 1. Lava pours from the crater of Etna. (credit: A. Photographer)")

Ash travels much farther. Figure 2 shows a plume. A plume of ash grounded flights in Iceland (see Figure 2).

![](plume-of-ash.jpg "Figure 2. A plume of ash above Iceland.")

## Ice

Ice flows too. A glacier carves its valley into a trough (Figure 3). Lava does not (Figure 1).

![](a-long-glacier.jpg "Figure 3. A glacier in its valley.")

## Review

This section has no picture.
"""


def citing_book(text=CITING_BOOK, slug="earth"):
    """Two illustrated sections. Three bracketed citations name a figure of their own section."""
    return book_from_markdown(text, slug)
