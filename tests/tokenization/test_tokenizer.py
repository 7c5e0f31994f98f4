import gzip
import json
import random
import subprocess
import sys
from pathlib import Path

import pyarrow as pa
import pytest

from afrocorpus.tokenization.sampling import balanced_sample, language_sizes
from afrocorpus.tokenization.tokenizer import FIRST_BYTE, SPECIAL_TOKENS, Tokenizer

LINES = [
    "Ng'ombe wa mwalimu wanakula majani shambani, na watoto wanacheza 2024.",
    "Ọkọ́ àti ọkọ̀ wà ní oko bàbá wa.",
    "ሰላም፡ለሁሉም። ልጆቹ ወደ ትምህርት ቤት ሄዱ።",
    "Abantwana bayadlala <s> esikoleni </s> <0x41> namhlanje.",
]
AWKWARD = [
    *("", " ", "  two  spaces   ", "a\nb\r\n\n\tc\n", "\u2581", "a\u2581 b\n\u2581\u2581"),
    *("ﬁ ２ ½ \u00a0\u200b\u2028", "e\u0301", "\x00\x1f\u2585\ufeff\ufffd", "𞤀𞤣 🌍", "<0x41>"),
    *(f"a {token}{token} b" for token in SPECIAL_TOKENS),
]


def assert_lossless_and_alike(folder, texts):
    ours = Tokenizer.load(Path(folder))
    ids = ours.encode(texts)
    assert [ours.decode(row) for row in ids] == texts
    assert min(token for row in ids for token in row) >= FIRST_BYTE
    theirs = pytest.importorskip("transformers").AutoTokenizer.from_pretrained(folder)
    assert theirs(texts, add_special_tokens=False)["input_ids"] == ids
    assert theirs.batch_decode(theirs(texts)["input_ids"], skip_special_tokens=True) == texts


@pytest.mark.parametrize("algorithm", ["bpe", "unigram"])
def test_any_text_comes_back_unchanged_and_transformers_gives_the_same_ids(cli, algorithm):
    cli.write("in.txt", "\n".join(LINES * 3))
    cli.ok("tokenizer", "in.txt", "-o", "tok", "--vocab-size", 500, "--algorithm", algorithm)
    definition = json.loads(Path("tok/tokenizer.json").read_bytes())
    assert definition["model"]["type"].lower() == algorithm
    parts = [*AWKWARD, *" ".join(LINES).split(), *"".join(LINES), *"    "]
    chance = random.Random(0)
    mixtures = ["".join(chance.choices(parts, k=chance.randrange(30))) for _ in range(500)]
    assert_lossless_and_alike("tok", LINES + AWKWARD + mixtures)


@pytest.mark.parametrize("algorithm", ["bpe", "unigram"])
def test_news_and_ethiopic_bibles_come_back_unchanged(cli, data, algorithm):
    news, bibles = data / "parallel/ntrex", data / "bible/ebible"
    paths = [news / f"newstest2019-ref.{lang}.txt" for lang in ("amh", "yor", "zul")]
    summary = cli.ok("tokenizer", *paths, "-o", "tok", "--algorithm", algorithm)
    assert "counted as one language" in summary["notes"][0]
    texts = []
    for path in news.glob("newstest*"):
        texts += path.read_bytes().decode().split("\n")[::20]
    for name in ("amh-amh", "dwr-dwrENT", "gof-gofENT", "gmv-gmvggm"):
        texts += (
            gzip.decompress((bibles / f"{name}.txt.gz").read_bytes()).decode().split("\n")[::20]
        )
    assert_lossless_and_alike("tok", texts)


def test_apostrophes_marks_and_private_use_letters_stay_inside_a_piece(cli):
    words = ["ng'ombe", "lo''o", "ọkọ́", "ሜ\ue2faና"]
    cli.write("in.txt", " ".join(f"{word}, {word} 2024" for word in words))
    cli.ok("tokenizer", "in.txt", "-o", "tok", "--vocab-size", 1000)
    ids = Tokenizer.load(Path("tok")).encode([*words, "ọkọ́,", "2024"])
    assert list(map(len, ids)) == [1, 1, 1, 1, 2, 4]


def test_a_small_corpus_gets_a_smaller_vocabulary(cli):
    cli.write("in.jsonl", [{"text": "mama baba", "lang": "swa"}, {"text": "ewe.", "lang": "zul"}])
    summary = cli.ok("tokenizer", "in.jsonl", "-o", "tok", "--vocab-size", 61788)
    size = len(Tokenizer.load(Path("tok")))
    assert summary["notes"] == [
        f"The tokenizer has {size} pieces: the text is too small to give 61,788."
    ]
    assert summary["tables"]["Tokens per word"] == [
        {"lang": "swa", "split": "train", "words": 2, "tokens_per_word": 1.0},
        {"lang": "zul", "split": "train", "words": 1, "tokens_per_word": 2.0},
    ]


def test_other_tokenizers_are_compared_on_dev(cli):
    tokenizers = pytest.importorskip("tokenizers")
    by_letter = tokenizers.Tokenizer(tokenizers.models.BPE({"?": 0}, [], unk_token="?"))
    by_letter.enable_truncation(2)
    cli.write("letters/tokenizer.json", by_letter.to_str())
    cli.ok("tokenizer", cli.write("other.txt", "baba"), "-o", "other")
    splits = {"train": "mama", "dev": "mama mama", "test": "x"}
    cli.write("in.jsonl", [{"text": text, "split": split} for split, text in splits.items()])
    compared = ("--compare", "letters", "--compare", "other", "--lang", "swa")
    [row] = cli.ok("tokenizer", "in.jsonl", "-o", "tok", *compared)["tables"]["Tokens per word"]
    counts = {"tokens_per_word": 1.0, "letters": 4.5, "other": 5.0}
    assert row == {"lang": "swa", "split": "dev", "words": 2} | counts
    Path("empty").mkdir()
    message = cli.refused("tokenizer", "in.jsonl", "-o", "new", "--compare", "empty")
    assert "empty has no usable tokenizer.json" in message


def test_an_alphabet_larger_than_the_vocabulary_falls_back_to_bytes(cli):
    syllables = " ".join(map(chr, range(0x1200, 0x1248))) + " ሀሀሀ"
    cli.ok("tokenizer", cli.write("in.txt", syllables), "-o", "tok", "--vocab-size", 320)
    assert len(Tokenizer.load(Path("tok"))) == 320
    assert_lossless_and_alike("tok", [syllables])


def test_a_long_line_is_learnt_from_and_dev_and_test_are_not(cli):
    splits = {"train": "kijiji " * 2000, "dev": "mwalimu", "test": "shambani"}
    cli.write("in.jsonl", [{"text": text, "split": split} for split, text in splits.items()])
    cli.ok("tokenizer", "in.jsonl", "-o", "tok")
    ids = Tokenizer.load(Path("tok")).encode(["kijiji", "mwalimu", "shambani"])
    assert list(map(len, ids)) == [1, 8, 9]


@pytest.mark.parametrize("budget", [1_000_000, 10_000])
def test_a_language_a_thousand_times_smaller_weighs_an_eighth(budget):
    corpus = [
        pa.table({"text": ["big"] * 10_000 + ["few"] * 10, "lang": ["eng"] * 10_000 + ["wal"] * 10})
    ]
    sample = balanced_sample(corpus, language_sizes(corpus), seed=0, budget=budget)
    big, few = sample.words["count"].to_pylist()
    assert big / few == pytest.approx(1000**0.3, rel=0.05)
    assert sample.size <= budget


def test_a_newer_tokenizer_is_refused(cli):
    from afrocorpus.errors import InputError

    cli.ok("tokenizer", cli.write("in.txt", LINES[0]), "-o", "tok")
    cli.write("tok/tokenizer_config.json", json.dumps({"afrocorpus_format": 2}))
    with pytest.raises(InputError, match="newer afrocorpus"):
        Tokenizer.load(Path("tok"))


def test_a_tokenizer_that_was_cut_short_is_refused(cli):
    cli.ok("tokenizer", cli.write("in.txt", LINES[0]), "-o", "tok")
    whole = Path("tok/tokenizer.model").read_bytes()
    # The second cut is between two pieces, so that what is left is well formed.
    for size in (0, 2 + whole[1], len(whole) // 2):
        cli.write("tok/tokenizer.model", whole[:size])
        error = cli.refused("tokenizer", "in.txt", "-o", "new", "--compare", "tok")
        assert "tok holds no afrocorpus tokenizer" in error


def test_any_number_of_workers_gives_the_same_tokenizer(cli):
    cli.write("in.txt", "\n".join(LINES))
    for workers in ("1", "1025"):
        cli.ok("tokenizer", "in.txt", "-o", workers, "--workers", workers)
    assert Path("1/tokenizer.json").read_bytes() == Path("1025/tokenizer.json").read_bytes()


WITHOUT_TORCH = """
import sys
sys.modules.update(dict.fromkeys(["torch", "transformers", "tokenizers"]))
from afrocorpus.cli.app import run
commands = [["tokenizer", "in.txt", "-o", "tok"]]
commands += [[name, "--help"] for name in ("train", "evaluate", "predict")]
commands += [["train", "in.txt", "-o", "run"], ["evaluate", "run", "in.txt"]]
commands += [["predict", "run", "a"]]
print([run(command) for command in commands])
"""


def test_without_torch_the_tokenizer_works_and_the_model_commands_say_what_to_install(cli):
    cli.write("in.txt", LINES[0])
    done = subprocess.run(
        [sys.executable, "-c", WITHOUT_TORCH], capture_output=True, encoding="utf-8"
    )
    assert done.stdout.splitlines()[-1] == "[0, 0, 0, 0, 2, 2, 2]"
    assert done.stderr.splitlines() == [
        f'error: {name} needs torch. Run: pip install "torch>=2.11" "transformers>=5.18" sacrebleu'
        for name in ("train", "evaluate", "predict")
    ]
