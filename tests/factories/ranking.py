"""Tiny checkpoints of the real architectures, with seeded random weights."""

import json
import string
from pathlib import Path

LAYERS = {
    "hidden_size": 32,
    "intermediate_size": 64,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
}


def tiny_tokenizer(template="$A [SEP]"):
    """Word pieces of one or two letters: a word takes about three tokens."""
    from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors
    from transformers import PreTrainedTokenizerFast

    letters = string.ascii_lowercase
    pieces = [*letters, *string.digits, *(a + b for a in letters for b in letters)]
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", *".,", *pieces, *(f"##{p}" for p in pieces)]
    tokenizer = Tokenizer(models.WordPiece({t: i for i, t in enumerate(tokens)}, unk_token="[UNK]"))
    tokenizer.normalizer = normalizers.BertNormalizer()
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.post_processor = processors.TemplateProcessing(
        single=template, special_tokens=[("[CLS]", 2), ("[SEP]", 3)]
    )
    return PreTrainedTokenizerFast(
        tokenizer_object=tokenizer,
        pad_token="[PAD]",
        unk_token="[UNK]",
        cls_token="[CLS]",
        sep_token="[SEP]",
    )


def tiny_encoder(folder, family="siglip", seed=0):
    """Write a `siglip`, `siglip2` or `clip` checkpoint with vectors of 32; return its name."""
    import torch
    import transformers

    tokenizer = tiny_tokenizer("[CLS] $A [SEP]" if family == "clip" else "$A [SEP]")
    text = LAYERS | {
        "vocab_size": len(tokenizer),
        "max_position_embeddings": 77 if family == "clip" else 64,
        "pad_token_id": 0,
        "bos_token_id": 2,
        "eos_token_id": 3,
    }
    config = transformers.AutoConfig.for_model(
        family,
        text_config=text,
        vision_config=LAYERS | {"image_size": 32, "patch_size": 8, "num_patches": 16},
        projection_dim=32,
    )
    torch.manual_seed(seed)
    model = transformers.AutoModel.from_config(config)
    model.logit_scale.data.fill_(4.6)
    square = {"height": 32, "width": 32}
    processor = {
        "siglip": {"image_processor_type": "SiglipImageProcessor", "size": square},
        "siglip2": {
            "image_processor_type": "Siglip2ImageProcessor",
            "patch_size": 8,
            "max_num_patches": 16,
        },
        "clip": {
            "image_processor_type": "CLIPImageProcessor",
            "size": {"shortest_edge": 32},
            "crop_size": square,
        },
    }[family]
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    Path(folder, "preprocessor_config.json").write_text(json.dumps(processor))
    return str(folder)


def tiny_sentence_encoder(folder, family="sbert"):
    """Write an `sbert` or `mcse` checkpoint; return its name."""
    import torch
    from transformers import BertConfig, BertModel

    tokenizer = tiny_tokenizer("[CLS] $A [SEP]")
    torch.manual_seed(0)
    BertModel(BertConfig(vocab_size=len(tokenizer), **LAYERS)).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    if family == "sbert":
        Path(folder, "1_Pooling").mkdir(exist_ok=True)
        Path(folder, "1_Pooling/config.json").write_text('{"pooling_mode_mean_tokens": true}')
        Path(folder, "sentence_bert_config.json").write_text('{"max_seq_length": 256}')
    return str(folder)


def make_confident(monkeypatch):
    """A model with random weights is sure of nothing, and would suggest nothing. This keeps its order."""
    monkeypatch.setattr(
        "retrieval.ranking.methods.enrich.confidence", lambda features, _: 0.5 + 0.4 / (1 - features["gap"])
    )
