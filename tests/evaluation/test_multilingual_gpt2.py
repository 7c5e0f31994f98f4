# ruff: noqa: E402
from dataclasses import replace

import numpy as np
import pytest

torch = pytest.importorskip("torch")

from afrocorpus.evaluation.language_weights import copy_numbers
from afrocorpus.evaluation.likelihood import label_losses, start_packing, total_loss
from afrocorpus.evaluation.multilingual_gpt2 import multilingual_config
from afrocorpus.evaluation.packing import pack
from afrocorpus.evaluation.soft_decoupled import ngram_bags
from afrocorpus.evaluation.windows import cut_windows
from afrocorpus.tokenization.examples import Examples
from afrocorpus.tokenization.tokenizer import FIRST_PIECE
from afrocorpus.training.architectures import multiplied_parameters, new_config, new_network
from afrocorpus.training.presets import named_preset

PIECES = [f"<{n}>" for n in range(FIRST_PIECE)] + ["▁uku", "kuku", "u", "▁go"]
UKU, KUKU, U, GO = range(FIRST_PIECE, len(PIECES))
NSO, XHO, ZUL = range(3)
SDE = {"sde_ngrams": 2, "sde_transform": True, "sde_latent": 5}
TEXTS = [[1, UKU, KUKU, U, 2], [1, GO, 70, 2], [1, KUKU, KUKU, GO, UKU, 2]]


def network(**settings):
    preset = replace(named_preset("uct-tiny"), width=12, feed_forward=16, **settings)
    config = new_config(preset, len(PIECES))
    if preset.variant:
        config = multilingual_config(config, PIECES, ["zul", "nso", "xho"], **preset.variant)
    return new_network(config, seed=0)


def shaken(model):
    """Each language's weights differ from then on."""
    with torch.no_grad():
        for weight in model.parameters():
            weight += 0.3 * torch.randn_like(weight)
    return model


def windows(languages):
    columns = [sum(TEXTS, []), list(map(len, TEXTS)), [1] * len(TEXTS), languages]  # noqa: RUF017
    return cut_windows(Examples(*(np.array(column, np.int32) for column in columns)), 16)


def packed_losses(model, languages):
    start_packing(model, 16)
    return label_losses(model, pack(windows(languages), model.device))


def test_attention_by_language_starts_as_the_plain_model():
    plain, variant = network(), network(specific_layers=2)
    attention = 4 * 12 * 12 + 4 * 12
    assert variant.num_parameters() == plain.num_parameters() + 2 * 2 * attention
    assert multiplied_parameters(variant) == multiplied_parameters(plain)
    languages = [ZUL, NSO, XHO]
    torch.testing.assert_close(packed_losses(variant, languages), packed_losses(plain, languages))


@pytest.mark.parametrize(("owner", "copies"), [("language", [2, 0, 1]), ("family", [1, 0, 1])])
def test_each_text_of_a_pack_meets_a_plain_model_with_its_languages_attention(owner, copies):
    variant, expected = shaken(network(specific_layers=2, specific_to=owner)), []
    weights = variant.state_dict()
    for text, copy in zip(map(torch.tensor, TEXTS), copies, strict=True):
        plain = network()
        own = {name: f".{copy}.".join(name.rsplit(".", 1)) for name in plain.state_dict()}
        plain.load_state_dict({n: weights.get(n, weights.get(own[n])) for n in own})
        logits = plain(text[None, :-1]).logits[0]
        expected.append(torch.nn.functional.cross_entropy(logits, text[1:], reduction="none"))
    torch.testing.assert_close(packed_losses(variant, [ZUL, NSO, XHO]), torch.cat(expected))


def test_pieces_share_the_ngrams_that_they_spell():
    bags = [[number for number in bag if number] for bag in ngram_bags(PIECES, 2).tolist()]
    _, u, k, _, _, uk, ku = bags[UKU]
    assert bags[KUKU] == [k, u, k, u, ku, uk, ku] and bags[U] == [u]
    assert bags[:FIRST_PIECE] == [[number + 1] for number in range(FIRST_PIECE)]


@pytest.mark.parametrize("parts", [list(SDE), *([part] for part in SDE)])
def test_the_encoding_follows_its_formula(parts):
    model = shaken(network(**{part: SDE[part] for part in parts}))
    encoding, table = model.encoding, model.transformer.wte

    def expected(token, language):
        vector = table.weight[token]
        if "sde_ngrams" in parts:
            vector = sum(encoding.ngrams[n] for n in ngram_bags(PIECES, 2)[token] if n).tanh()
        if "sde_transform" in parts:
            vector = (encoding.transform[language].weight @ vector).tanh()
        if "sde_latent" in parts:
            vector = vector + (encoding.meanings @ vector).softmax(0) @ encoding.meanings
        return vector

    tokens, languages = TEXTS[2], [ZUL, NSO, ZUL, XHO, NSO, NSO]
    right = torch.stack(list(map(expected, tokens, languages)))
    found = encoding(torch.tensor([tokens]), torch.tensor([languages]), table)
    torch.testing.assert_close(found[0], right)


@pytest.mark.parametrize("precision", [torch.float32, torch.bfloat16])
def test_every_weight_has_a_gradient_and_an_absent_languages_is_zero(precision):
    model = network(specific_layers=1, tied=False, **SDE)
    start_packing(model, 16)
    with torch.autocast("cpu", torch.bfloat16, enabled=precision == torch.bfloat16):
        loss = total_loss(model, pack(windows([ZUL, NSO, ZUL]), model.device))
    loss.backward()
    unmoved = {name for name, weight in model.named_parameters() if not weight.grad.any()}
    attention = [
        f"{layer}.1.{kind}" for layer in ("c_attn", "c_proj") for kind in ("weight", "bias")
    ]
    assert unmoved == {
        "encoding.transform.1.weight",
        *(f"transformer.h.0.attn.{n}" for n in attention),
    }


def test_cached_decoding_equals_a_whole_pass_in_each_rows_language():
    model = shaken(network(specific_layers=2, **SDE)).eval()
    prompts, languages = torch.tensor([[1, UKU]] * 2), torch.tensor([[ZUL], [NSO]])
    options = {"max_new_tokens": 3, "return_dict_in_generate": True, "output_logits": True}
    written = model.generate(input_ids=prompts, languages=languages, **options)
    whole = model(written.sequences[:, :-1], languages=languages).logits[:, 1:]
    torch.testing.assert_close(torch.stack(written.logits, 1), whole)
    assert not torch.allclose(whole[0, 0], whole[1, 0])


def test_the_nine_languages_fall_into_the_studys_four_families():
    families = [["nbl", "ssw", "xho", "zul"], ["nso", "sot", "tsn"], ["tso"], ["ven"]]
    expected = {code: number for number, codes in enumerate(families) for code in codes}
    assert copy_numbers(expected, by_family=True) == expected


def test_a_macrolanguage_shares_with_its_main_member_and_a_script_does_not():
    numbers = copy_numbers(["swh", "dwr_Latn", "dwr_Ethi"], by_family=False)
    assert numbers == {"dwr_Ethi": 0, "dwr_Latn": 1, "swa": 2, "swh": 2}
