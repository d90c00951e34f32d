"""Finding and reading the lines of text in one picture, with the PP-OCR models that RapidOCR ships."""

from functools import cache
from importlib.resources import files

import numpy as np
from PIL import Image, ImageOps
from rapidocr import RapidOCR

from retrieval.picture_text.store import Line
from retrieval.text.plain import usable

SEARCHED_SIDE = 960  # pixels. Lines are looked for at this size at most, and then read from the pixels given.
SHORTEST_SIDE = 64  # pixels. A thinner picture gets a margin, or scaling would leave nothing of it.
# Lengths are in heights of the line, which is also what reading costs.
SHORTEST_LINE = 1.3  # A shorter box holds a digit or a mark such as "(a)".
MOST_LENGTH = 1500  # about 5,000 letters: of a scanned page or a dense table, the largest lines are read
LEAST_CONFIDENCE = 0.5


@cache
def load_engine() -> RapidOCR:
    """The models. A call uses one processor core, and threads may share them."""
    models = files("rapidocr") / "models"
    engine = RapidOCR(
        params={
            # Told where its files are, RapidOCR never tries to download them.
            "Det.model_path": str(models / "PP-OCRv6_det_small.onnx"),
            "Rec.model_path": str(models / "PP-OCRv6_rec_small.onnx"),
            "Global.log_level": "critical",
            # Calling the engine only finds lines, so that we can choose which to read.
            "Global.use_preprocess_img": False,
            "Global.use_cls": False,
            "Global.use_rec": False,
            "Det.limit_type": "max",
            "Det.limit_side_len": SEARCHED_SIDE,
            # Otherwise each line is padded to 320 pixels and to the longest of its batch, and most labels are short.
            "Rec.rec_img_shape": [3, 48, 48],
            "Rec.rec_batch_num": 1,
            "EngineConfig.onnxruntime.intra_op_num_threads": 1,
            "EngineConfig.onnxruntime.enable_cpu_mem_arena": True,
        }
    )
    # Each model loads at its first use. A broken installation must fail here, and not be blamed on a picture.
    blank = np.zeros((SHORTEST_SIDE, SHORTEST_SIDE, 3), np.uint8)
    engine(blank)
    engine.recognize_txt([blank])
    return engine


def read_lines(picture: Image.Image) -> list[Line]:
    """The lines of an RGB picture, from top to bottom."""
    engine = load_engine()
    margins = (0, 0, max(0, SHORTEST_SIDE - picture.width), max(0, SHORTEST_SIDE - picture.height))
    padded = ImageOps.expand(picture, margins, fill="white")
    pixels = np.ascontiguousarray(np.asarray(padded)[:, :, ::-1])  # The models take blue first.
    boxes = engine(pixels).boxes
    if boxes is None:
        return []
    crops = _worth_reading(engine.crop_text_regions(pixels, _with_area(boxes)))
    if not crops:
        return []
    recognised = engine.recognize_txt(crops)
    lines = []
    for crop, text, confidence in zip(crops, recognised.txts, recognised.scores, strict=True):
        text = " ".join(usable(text).split())
        if text and confidence >= LEAST_CONFIDENCE:
            height = min(1.0, crop.shape[0] / picture.height)
            lines.append(Line(text, round(float(confidence), 3), round(height, 4)))
    return lines


def _with_area(boxes: np.ndarray) -> np.ndarray:
    """Of these boxes [box, corner, x and y], those that were not squeezed flat against the picture's edge."""
    sides = np.linalg.norm(boxes - np.roll(boxes, 1, axis=1), axis=2)
    return boxes[sides.min(axis=1) >= 1].astype(np.float32)


def _worth_reading(crops: list[np.ndarray]) -> list[np.ndarray]:
    """Of these level strips of pixels, those that can hold a word and are within the limit, in the same order."""
    highest_first = sorted(range(len(crops)), key=lambda place: -crops[place].shape[0])
    chosen = []
    length_left = float(MOST_LENGTH)
    for place in highest_first:
        height, width = crops[place].shape[:2]
        length = width / height
        if SHORTEST_LINE <= length <= length_left:
            chosen.append(place)
            length_left -= length
    return [crops[place] for place in sorted(chosen)]
