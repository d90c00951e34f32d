import pytest
import torch
from tokenizers import Tokenizer, decoders, models, pre_tokenizers
from transformers import (
    GPT2Config,
    GPT2LMHeadModel,
    Idefics3Config,
    Idefics3ForConditionalGeneration,
    Idefics3ImageProcessorPil,
    Idefics3Processor,
    PreTrainedTokenizerFast,
    VisionEncoderDecoderModel,
    ViTConfig,
    ViTImageProcessorPil,
    ViTModel,
)

WORDS = ["<end>", ".", "A", "red", "green", "cell", "tree"]
LAYERS = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}


def tokenizer():
    words = Tokenizer(models.WordLevel({word: at for at, word in enumerate(WORDS)}, unk_token="cell"))
    words.pre_tokenizer = pre_tokenizers.Whitespace()
    words.decoder = decoders.WordPiece()
    return PreTrainedTokenizerFast(tokenizer_object=words, eos_token="<end>", pad_token="<end>")


def gpt(**options):
    torch.manual_seed(0)
    sizes = {"n_embd": 16, "n_layer": 1, "n_head": 2, "n_positions": 128, "initializer_range": 0.5}
    return GPT2LMHeadModel(GPT2Config(vocab_size=len(WORDS), bos_token_id=0, eos_token_id=0, **sizes, **options))


def saved(tmp_path_factory, name, *parts):
    folder = tmp_path_factory.mktemp(name, numbered=False)
    for part in parts:
        part.save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="session")
def tiny_gpt(tmp_path_factory):
    return saved(tmp_path_factory, "gpt", gpt(), tokenizer())


@pytest.fixture(scope="session")
def tiny_plain_captioner(tmp_path_factory):
    decoder = gpt(add_cross_attention=True, is_decoder=True)
    model = VisionEncoderDecoderModel(encoder=ViTModel(ViTConfig(image_size=32, **LAYERS)), decoder=decoder)
    model.generation_config.update(decoder_start_token_id=0, pad_token_id=0, suppress_tokens=[0, 1])
    return saved(
        tmp_path_factory, "vit-gpt2", model, tokenizer(), ViTImageProcessorPil(size={"height": 32, "width": 32})
    )


@pytest.fixture(scope="session")
def tiny_chat_captioner(tmp_path_factory):
    """The architecture of SmolVLM."""
    torch.manual_seed(0)
    side = {"longest_edge": 32}
    pixels = Idefics3ImageProcessorPil(size=side, max_image_size=side)
    processor = Idefics3Processor(pixels, tokenizer(), image_seq_len=1, chat_template="<image> A")
    vocabulary = len(processor.tokenizer)
    config = Idefics3Config(
        text_config={"model_type": "llama", "vocab_size": vocabulary, "pad_token_id": 0, **LAYERS},
        vision_config={"image_size": 32, "patch_size": 16, **LAYERS},
        image_token_id=processor.image_token_id,
        pad_token_id=0,
    )
    model = Idefics3ForConditionalGeneration(config)
    model.generation_config.suppress_tokens = [0, 1, 2, *range(len(WORDS), vocabulary)]
    return saved(tmp_path_factory, "smol", model, processor)
