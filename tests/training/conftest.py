"""Tiny pretrained models, built from their configs, with tokenizers of each real kind."""

import io
import json
import random
import re
from contextlib import chdir, redirect_stdout
from pathlib import Path

import pytest
import sentencepiece

WORDS = [
    "maji",
    "moto",
    "mtoto",
    "kitabu",
    "shule",
    "mvua",
    "water",
    "fire",
    "child",
    "book",
    "school",
    "rain",
    "the",
    "and",
    "na",
    "ya",
]


def _sentences():
    chance = random.Random(0)
    return [" ".join(chance.choices(WORDS, k=8)) + "." for _ in range(200)]


def _sentencepiece(kind):
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter([*_sentences(), "zebra quiz jumps"] * 3),
        model_writer=model,
        model_type=kind,
        vocab_size=80,
        hard_vocab_limit=False,
        character_coverage=1.0,
        minloglevel=2,
    )
    processor = sentencepiece.SentencePieceProcessor(model_proto=model.getvalue())
    pieces = [(processor.id_to_piece(n), processor.get_score(n)) for n in range(3, len(processor))]
    return model.getvalue(), pieces


def _numbered(pieces):
    return {piece: number for number, piece in enumerate(pieces)}


def _tokenizer(kind, folder):
    import transformers

    from afrocorpus.tokenization.export import merges_of

    first = ["<s>", "<pad>", "</s>", "<unk>"]
    model, scored = _sentencepiece("bpe" if kind in ("m2m_100", "nllb") else "unigram")
    pieces = [piece for piece, _ in scored]
    if kind == "m2m_100":
        (folder / "spm").write_bytes(model)
        (folder / "vocab").write_text(json.dumps(_numbered([*first, *pieces[::-1]])))
        return transformers.M2M100Tokenizer(str(folder / "vocab"), str(folder / "spm"))
    if kind == "nllb":
        return transformers.NllbTokenizer(_numbered(first + pieces), merges_of(pieces))
    if kind == "t5":
        vocabulary = [("<pad>", 0.0), ("</s>", 0.0), ("<unk>", 0.0), *scored]
        return transformers.T5Tokenizer(vocabulary, extra_ids=0)
    if kind == "xlm-roberta":
        vocabulary = [*((token, 0.0) for token in first), *scored, ("<mask>", 0.0)]
        return transformers.XLMRobertaTokenizer(vocab=vocabulary)
    letters = list("abcdefghijklmnopqrstuvwxyz.")
    if kind == "roberta":
        learnt = transformers.RobertaTokenizer(_numbered([*first, "<mask>"]), [])
        return learnt.train_new_from_iterator([*_sentences(), "zebra quiz"] * 3, 330)
    special = ["[PAD]", "[unused0]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
    vocabulary = [*special, *letters, *(f"##{sign}" for sign in letters), "zebra", *WORDS]
    return transformers.BertTokenizer(_numbered(vocabulary), do_lower_case=False)


@pytest.fixture
def base_model(tmp_path):
    """Saves a model of that kind as `base`."""
    torch, transformers = pytest.importorskip("torch"), pytest.importorskip("transformers")

    def save(kind, **shape):
        tokenizer = _tokenizer(kind, tmp_path)
        size = max([len(tokenizer), *getattr(tokenizer, "lang_token_to_id", {}).values()]) + 3
        shape |= {"vocab_size": size, "pad_token_id": tokenizer.pad_token_id}
        loader = transformers.AutoModelForSeq2SeqLM
        if kind == "t5":
            shape |= {"d_model": 32, "d_kv": 16, "d_ff": 64, "num_layers": 1, "num_heads": 2}
            shape |= {"decoder_start_token_id": 0}
        elif kind in ("m2m_100", "nllb"):
            shape |= {"d_model": 32, "init_std": 0.1}
            for side in ("encoder", "decoder"):
                shape |= {f"{side}_layers": 1, f"{side}_attention_heads": 2, f"{side}_ffn_dim": 64}
        else:
            loader = transformers.AutoModelForMaskedLM
            shape |= {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2}
            shape = {
                "intermediate_size": 48,
                "hidden_dim": 48,
                "max_position_embeddings": 66,
            } | shape
        torch.manual_seed(0)
        config = transformers.AutoConfig.for_model(kind.replace("nllb", "m2m_100"), **shape)
        loader.from_config(config).save_pretrained(tmp_path / "base")
        tokenizer.save_pretrained(tmp_path / "base")
        return tokenizer

    return save


@pytest.fixture
def card_output():
    """What the Python in a run's card prints, with `text` in place of its sample."""

    def run(folder, text="A text"):
        card = Path(folder, "README.md").read_text("utf-8")
        [code] = re.findall(r"```python\n(.*?)```", card, re.DOTALL)
        with chdir(folder), redirect_stdout(io.StringIO()) as printed:
            exec(code.replace("A text", text), {})
        return printed.getvalue().strip()

    return run


@pytest.fixture
def flip_a_bit():
    """In the middle of a file. A second call puts it back."""

    def flip(path):
        content = bytearray(path.read_bytes())
        content[len(content) // 2] ^= 1
        path.write_bytes(content)

    return flip
