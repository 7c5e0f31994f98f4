import numpy as np
import pyarrow as pa
import pytest

from afrocorpus.alignment.bitext import Spans
from afrocorpus.alignment.model import TRANSLATED
from afrocorpus.alignment.settings import Settings


def right_links(src, tgt, kept, encode):
    aligner = Settings(encode=encode).aligner(pa.array(src), pa.array(tgt), TRANSLATED)
    bounds = np.array([0, len(src), len(src) + len(tgt)])[:, None]
    links = aligner.align(Spans(bounds[:2], bounds[1:]))
    starts = links.spans.starts[:, (links.scores > 0.5) & (links.shapes == 0)]
    return int((np.array(kept)[starts[1] - len(src)] == starts[0]).sum())


def test_an_encoder_helps_if_it_knows_the_language_and_does_no_harm_if_not(languages):
    src, tgt = languages.sides(90)
    rng = np.random.default_rng(1)
    kept = [k for k in range(90) if rng.random() < 0.7]
    tgt = [tgt[k] if k % 2 else languages.pair()[1] for k in kept]  # Half are very free.
    meanings, noise = rng.normal(size=(90, 64)), rng.normal(size=(90 + len(kept), 64))

    def encoder(knowledge):
        vectors = knowledge * meanings[[*range(90), *kept]] + noise
        return lambda _: (vectors / np.linalg.norm(vectors, axis=1)[:, None]).astype(np.float32)

    plain, ignorant, knowing = (
        right_links(src, tgt, kept, e) for e in (None, *map(encoder, (0, 2)))
    )
    assert knowing >= max(plain + 10, 0.9 * len(kept))
    assert ignorant >= plain - 1


@pytest.fixture
def tiny_encoder(cli):
    transformers = pytest.importorskip("transformers")
    letters = "abcdefghijklmnopqrstuvwxyz."
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *(f"##{c}" for c in letters)]
    cli.write("model/vocab.txt", "\n".join(pieces))
    config = transformers.BertConfig(
        vocab_size=len(pieces),
        hidden_size=16,
        num_hidden_layers=1,
        num_attention_heads=2,
        intermediate_size=16,
        max_position_embeddings=64,
    )
    transformers.set_seed(0)
    transformers.BertModel(config).save_pretrained("model")
    return "model"


@pytest.mark.parametrize("first_token", [False, True])
def test_a_sentence_has_one_vector_whatever_it_is_batched_with(cli, tiny_encoder, first_token):
    from afrocorpus.alignment.encoder import Encoder

    if first_token:
        cli.write("model/1_Pooling/config.json", [{"pooling_mode_cls_token": True}])
    encoder, sentences = Encoder(tiny_encoder), ["ab cd.", "xyz " * 100, "ef."]
    together = encoder(pa.array(sentences))
    assert encoder.pools_first_token == first_token
    alone = np.vstack([encoder(pa.array([sentence])) for sentence in sentences])
    assert together == pytest.approx(alone, abs=1e-5)
    assert np.linalg.norm(together, axis=1) == pytest.approx(1, abs=1e-5)


def test_the_command_takes_a_model_folder_and_refuses_any_other(cli, languages, tiny_encoder):
    (src,), (tgt,) = languages.documents(1, size=30)
    inputs = cli.write("a.txt", src), cli.write("notes/b.txt", tgt)
    command = "align", *inputs, *languages.options, "--presplit", "-o", "p", "--encoder"
    assert "could not be loaded" in cli.refused(*command, "notes")
    assert cli.ok(*command, tiny_encoder)["written"] == 30
