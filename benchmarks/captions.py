"""Do generated captions find their own picture among 50 that the captioner has not seen?

    python -m benchmarks.captions

ClipCap is trained on the alt texts of five books. The 50 pictures come from a sixth.
"""

import random

import numpy as np
import torch
from PIL import Image
from scipy.stats import binomtest

import benchmarks.openstax_books  # noqa: F401  Starts Django.
from benchmarks.tools import OPENSTAX, cpu_timer, option_parser, print_header, print_row, read_rows

# isort: split
from enrich_site.upgrade import upgrade_database
from retrieval.captions.clipcap import ClipCap
from retrieval.captions.fitting import fit_first_layer, train_epoch
from retrieval.captions.hub import HubCaptioner
from retrieval.captions.sentences import first_sentence
from retrieval.encoders.arrays import unit
from retrieval.encoders.checkpoints import checkpoint_folder
from retrieval.encoders.networks import ImageTextEncoder
from retrieval.encoders.sentences import SentenceEncoder

ENCODER = "google/siglip2-base-patch16-224"
PICTURES = 50


def trained_clipcap(vectors: torch.Tensor, texts: list[str], epochs: int) -> ClipCap:
    torch.manual_seed(0)
    model = ClipCap(ENCODER, "openai-community/gpt2", tune=["mapper"])
    fit_first_layer(model, vectors)
    for epoch in range(epochs):
        loss = train_epoch(model, vectors.__getitem__, texts, epoch, epochs, new_mapper=True)
        print(f"epoch {epoch + 1}: loss {loss:.2f}", flush=True)
    return model


def retrieval_scores(queries: np.ndarray, targets: np.ndarray) -> list[str]:
    """Two cells: how often a query's own target is first, and how often among the first five."""
    scores = queries @ targets.T
    ranks = (scores >= scores.diagonal()[:, None]).sum(axis=1)  # a tie counts against the caption
    interval = binomtest(int((ranks == 1).sum()), len(ranks)).proportion_ci(method="wilson")
    return [f"{np.mean(ranks == 1):.0%} ({interval.low:.0%} to {interval.high:.0%})", f"{np.mean(ranks <= 5):.0%}"]


def main() -> None:
    parser = option_parser(__doc__)
    parser.add_argument("--book", default="psychology", help="the folder that is held out")
    parser.add_argument("--epochs", type=int, default=5)
    options = parser.parse_args()
    upgrade_database()  # It holds the models' revisions.
    rows = read_rows(OPENSTAX / "bank-described.csv")
    vectors = unit(np.load(OPENSTAX / "bank-vectors.npy").astype(np.float32))
    described = [at for at, row in enumerate(rows) if row["caption"].strip()]
    held_out = [at for at in described if rows[at]["file"].startswith(options.book + "/")]
    train = sorted(set(described) - set(held_out))
    test = random.Random(0).sample(held_out, PICTURES)

    with cpu_timer() as training:
        texts = [first_sentence(rows[at]["caption"]) for at in train]
        clipcap = trained_clipcap(torch.from_numpy(vectors[train]), texts, options.epochs)
    print(f"Trained on {len(train)} pictures in {training.seconds:.0f} CPU s")
    hub = HubCaptioner("HuggingFaceTB/SmolVLM-256M-Instruct")
    writers = {
        "SmolVLM": lambda: hub.captions([Image.open(OPENSTAX / rows[at]["file"]).convert("RGB") for at in test]),
        "ClipCap": lambda: clipcap.captions(torch.from_numpy(vectors[test])),
    }
    # ClipCap reads SigLIP's vectors, so a second judge that never sees them compares with the authors' alt text.
    siglip = ImageTextEncoder(checkpoint_folder(ENCODER))
    minilm = SentenceEncoder("sentence-transformers/all-MiniLM-L6-v2")
    alt_texts = minilm.texts([rows[at]["caption"] for at in test])
    print_header(
        "Captions", "Picture, top-1", "top-5", "Alt text, top-1", "top-5", "Distinct", "CPU s a caption", "Example"
    )
    by_chance = [f"{1 / PICTURES:.0%}", f"{5 / PICTURES:.0%}"]
    print_row("Chance", *by_chance, *by_chance, "", "", "")
    for name, write in writers.items():
        with cpu_timer() as writing:
            captions = write()
        by_picture = retrieval_scores(siglip.texts(captions), vectors[test])
        by_alt_text = retrieval_scores(minilm.texts(captions), alt_texts)
        seconds_each = f"{writing.seconds / PICTURES:.2f}"
        print_row(name, *by_picture, *by_alt_text, len(set(captions)), seconds_each, captions[0])


if __name__ == "__main__":
    main()
