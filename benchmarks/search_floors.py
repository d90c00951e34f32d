"""What the floors of bank search do to queries that the OpenStax bank can and cannot answer, from pixels alone.

The floors were chosen on other queries than these. A model wrote the queries.
"""

import tempfile
from pathlib import Path

from benchmarks.tools import SHARED, option_parser, start_django

QUERIES = {
    "on the books' subjects": (
        "a roller coaster, Sigmund Freud, the human eye, a map of the United States, an electric circuit, a rainbow, "
        "soldiers, a baby, a normal distribution, a steam train, George Washington, a magnet, a pie chart, "
        "a sleeping person, a rocket, a Venn diagram, cotton picking, a lens, Martin Luther King, a bridge"
    ),
    "on other subjects": (
        "a koala, lasagne, a tractor in a vineyard, a chess board, a flamingo, the Taj Mahal, origami, a jellyfish, "
        "a saxophone, knitting"
    ),
    "nonsense": (
        "qwxzv plorb, jkljkljkl, fnord wibble, aoeuidhtns, hgfd trewq, mxyzptlk, glorp, 8f3k2 zq, ?????, vbnm vbnm, "
        "snarfle wug, ppppp"
    ),
}


def main():
    option_parser(__doc__).parse_args()
    with tempfile.TemporaryDirectory() as folder:
        start_django(Path(folder))
        measure()


def measure():
    """Call it once Django has started."""
    import numpy as np

    from enrich_site.upgrade import upgrade_database
    from retrieval.bank.text_search import FLOORS
    from retrieval.encoders.arrays import unit
    from retrieval.encoders.registry import find_encoder, load

    upgrade_database()
    encoder = find_encoder()
    floors = FLOORS[encoder.name]
    pictures = unit(np.load(SHARED / "data/openstax/bank-vectors.npy").astype(np.float32))
    for kind, queries in QUERIES.items():
        best = (load(encoder).texts(queries.split(", ")) @ pictures.T).max(axis=1)
        nothing = (best < floors.shown).sum()
        good = (best >= floors.good).sum()
        print(f"{kind}: {good} with good hits, {len(best) - good - nothing} marked as weak, {nothing} with none")


if __name__ == "__main__":
    main()
