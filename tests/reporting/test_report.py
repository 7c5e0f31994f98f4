from pathlib import Path

from afrocorpus.tokenization.tokenizer import Tokenizer


def test_documents_are_counted_by_language_source_and_split(cli):
    cli.write(
        "news.jsonl",
        [
            {"text": "Mvua imenyesha. Watoto wanacheza nje.", "lang": "swa", "split": "train"},
            {"text": "Karibu sana.", "lang": "swa", "split": "test", "source": "radio"},
            {"text": "ሰላም ነው። እንዴት ነህ?", "lang": "amh", "split": "train"},
            {"text": " ", "lang": "amh"},
        ],
    )
    summary = cli.ok("report", "news.jsonl", "--languages", "swh,wal")
    tables = {t: [list(row.values()) for row in rows] for t, rows in summary["tables"].items()}
    assert list(summary["tables"]["Languages"][0])[2:] == [
        *("records", "sentences", "words", "train", "test")
    ]
    assert tables["Languages"] == [
        ["amh", "Amharic", 1, 2, 4, 1, 0],
        ["swa", "Swahili", 2, 3, 7, 1, 1],
        ["wal", "Wolaytta", 0],
        ["total", 3, 5, 11, 2, 1],
    ]
    assert tables["Sources"] == [["news", 2, 4, 9, 2, 0], ["radio", 1, 1, 2, 0, 1]]
    assert tables["Splits"] == [["train", 2, 4, 9], ["test", 1, 1, 2]]
    assert (summary["read"], summary["rejected"]) == (4, {"empty": 1})


def test_pairs_have_the_words_and_tokens_of_each_side(cli):
    pair = {"src": "I will go home", "tgt": "Nitaenda nyumbani", "src_lang": "en", "tgt_lang": "sw"}
    cli.write("pairs.jsonl", [pair] * 3)
    cli.ok("tokenizer", "pairs.jsonl", "-o", "tok")
    src, tgt = map(len, Tokenizer.load(Path("tok")).encode([pair["src"], pair["tgt"]]))
    tables = cli.ok("report", "pairs.jsonl", "--tokenizer", "tok")["tables"]
    assert tables["Languages"][0] == {
        "lang": "eng-swa",
        "name": "English - Swahili",
        "records": 3,
        "src words": 12,
        "src tokens": 3 * src,
        "tgt words": 6,
        "tgt tokens": 3 * tgt,
    }
    assert "Splits" not in tables
