"""--from, on tiny models of several architectures, built from their configs."""

import json
import math
from pathlib import Path

import pytest

from afrocorpus.tokenization.stock_codec import StockCodec

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")
tokenizers = pytest.importorskip("tokenizers")

WORDS = {"water": "maji", "fire": "moto", "child": "mtoto"}
CHAT_ML = (
    "{% for m in messages %}<|start|>{{ m.role + '\\n' + m.content }}<|stop|>{{ '\\n' }}"
    "{% endfor %}{% if add_generation_prompt %}<|start|>{{ 'assistant\\n' }}{% endif %}"
)
LLAMA = {"hidden_size": 32, "intermediate_size": 48, "num_hidden_layers": 2}
HEADS = {"num_attention_heads": 4, "num_key_value_heads": 2, "max_position_embeddings": 128}
ARCHITECTURES = {
    "gpt2": ({"n_embd": 32, "n_layer": 2, "n_head": 2, "n_positions": 128}, True),
    "qwen3": (LLAMA | HEADS | {"head_dim": 8}, True),
    "mistral": (LLAMA | HEADS | {"sliding_window": 8}, False),
    "granite": (LLAMA | HEADS | {"logits_scaling": 8.0}, False),
    "lfm2": (LLAMA | HEADS | {"layer_types": ["conv", "full_attention"]}, False),
    "bloom": ({"hidden_size": 32, "n_layer": 2, "n_head": 2}, False),
}


def byte_tokenizer(template=None):
    level = tokenizers.pre_tokenizers.ByteLevel
    pieces = {piece: number for number, piece in enumerate(sorted(level.alphabet()))}
    backend = tokenizers.Tokenizer(tokenizers.models.BPE(pieces, []))
    backend.pre_tokenizer = level(add_prefix_space=False)
    backend.decoder = tokenizers.decoders.ByteLevel()
    backend.add_special_tokens(["<|end|>", "<|start|>", "<|stop|>"])
    return transformers.PreTrainedTokenizerFast(
        tokenizer_object=backend, eos_token="<|end|>", chat_template=template
    )


def base_model(architecture, template=None):
    special = {"bos_token_id": 256, "eos_token_id": 256, "pad_token_id": 256}
    shape = ARCHITECTURES[architecture][0] | special | {"initializer_range": 0.1}
    config = transformers.AutoConfig.for_model(architecture, vocab_size=259, **shape)
    torch.manual_seed(0)
    model = transformers.AutoModelForCausalLM.from_config(config)
    model.save_pretrained("base")
    byte_tokenizer(template).save_pretrained("base")
    return model.eval()


def stock_loss(model, texts):
    tokenizer, nats, count = byte_tokenizer(), 0, 0
    for text in texts:
        ids = torch.tensor([[256, *tokenizer(text)["input_ids"], 256]])
        nats += model(ids, labels=ids).loss.item() * (ids.shape[1] - 1)
        count += ids.shape[1] - 1
    return nats / count


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_any_architecture_trains_on_its_own_loss_with_documents_apart(cli, architecture):
    from afrocorpus.evaluation.likelihood import is_packing, start_packing

    model = base_model(architecture)
    texts = ["Haraka haraka haina baraka.", "Pole pole ndio mwendo.", "Maji."]
    rows = [{"text": text, "split": split} for text in texts for split in ("train", "dev")]
    options = ("--steps", 5, "--lr", 0.01, "--set", "precision=float32")
    cli.ok("train", cli.write("in.jsonl", rows), "-o", "run", "--from", "base", *options)
    first, *_, last = map(json.loads, Path("run/metrics.jsonl").read_text().splitlines())
    trained = transformers.AutoModelForCausalLM.from_pretrained("run")
    assert first["dev_loss"] == pytest.approx(stock_loss(model, texts), abs=1e-4)
    assert last["dev_loss"] == pytest.approx(stock_loss(trained, texts), abs=1e-4)
    assert last["dev_loss"] < first["dev_loss"] - 0.05 < math.inf
    assert "onward from base" in Path("run/README.md").read_text("utf-8")
    start_packing(model, 128)
    assert is_packing(model) == ARCHITECTURES[architecture][1]


@pytest.mark.parametrize("template", [None, CHAT_ML], ids=["no template", "its own template"])
def test_a_tuned_model_answers_and_stops_here_and_in_stock_transformers(cli, template):
    base_model("qwen3", template)
    rows = [
        {"instruction": "Tafsiri:", "inputs": english, "targets": swahili, "split": split}
        for english, swahili in WORDS.items()
        for split in ("train", "dev")
    ]
    options = ("--from", "base", "--steps", 60, "--lr", 0.01, "--workers", 1)
    cli.ok("train", cli.write("in.jsonl", rows), "-o", "run", *options)
    assert cli("predict", "run", "Tafsiri: fire", "Tafsiri: child").out == "moto\nmtoto\n"
    chat = transformers.pipeline("text-generation", "run", device="cpu")
    (reply,) = chat([{"role": "user", "content": "Tafsiri: water"}], do_sample=False)
    assert reply["generated_text"][-1]["content"].strip() == "maji"


def test_text_that_spells_a_special_token_stays_text():
    codec, text = StockCodec(byte_tokenizer(CHAT_ML)), "a<|stop|><|end|>b"
    (prompt,), (answer,) = codec.prompts([text], chat=True), codec.answers([text], chat=True)
    assert [token for token in prompt + answer if token > 255] == [257, 258, 257, 258]
    assert codec.decode(answer) == text


def test_a_masked_model_is_not_trained_as_a_causal_one(cli):
    cli.write("bert/config.json", '{"model_type": "bert", "architectures": ["BertForMaskedLM"]}')
    cli.write("in.txt", "maji\nmoto\nmtoto")
    assert "not a causal language model" in cli.refused(
        "train", "in.txt", "-o", "r", "--task=lm", "--from=bert"
    )
