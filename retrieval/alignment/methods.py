"""The names of the aligners and of what is measured. Light enough for forms and commands to import."""

METHODS = {"enrich": "Enrich", "clip": "CLIP", "sbert": "SBERT", "mcse": "MCSE", "vilt": "ViLT"}
DEFAULT_METHOD = "enrich"
USUAL_METHODS = ["enrich", "clip", "sbert"]  # They need no model but the two configured ones.
CAPTION_METHODS = ("sbert", "mcse")
# The evaluation's baseline: the joint model with every cue from the picture taken away.
TEXT_ONLY = "text-only"
LABELS = METHODS | {TEXT_ONLY: "Text only"}

TO_IMAGE, TO_SENTENCE, VISIBLE = "sentence to image", "image to sentence", "matched or not"
SIMILARITY = "similarity"
