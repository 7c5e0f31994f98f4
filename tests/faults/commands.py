"""Each command that writes, and small inputs for it in two editions, `old` and `new`."""

import csv
import json
import random
from pathlib import Path

import afrocorpus
from afrocorpus.formats.registry import WRITERS

RECIPE = """
[settings]
text = ""
[[step]]
command = "convert"
inputs = "${text}"
[[step]]
command = "dedupe"
exact = true
output = "unique.txt"
"""
WRITING_RECORDS = {
    "crawl": "crawl {site} --delay 0 --max-pages 4 --seed {seed}",
    "convert": "convert {given}/documents {given}/blank.jsonl",
    "align": "align {given}/eng.txt {given}/swa.txt --by line --src-lang eng --tgt-lang swa",
    "langid": "langid {given}/documents",
    "clean": "clean {given}/documents",
    "dedupe": "dedupe {given}/documents",
    "split": "split {given}/documents",
    "mix": "mix {given}/documents=2",
    "build-instruct": "build-instruct {given}/pairs",
    "predict": "predict {given}/classifier --input {given}/documents",
}
_TRAINING = {
    "lm": "{given}/documents --preset tiny --set context=32",
    "translate": "{given}/pairs --preset tiny",
    "mlm": "{given}/documents --from {given}/encoder",
    "classify": "{given}/labelled --from {given}/encoder",
}
COMMANDS = {
    **{name: f"{line} -o {{out}}" for name, line in WRITING_RECORDS.items()},
    **{f"{name}-file": f"{line} -o {{out}}.jsonl" for name, line in WRITING_RECORDS.items()},
    **{
        f"convert-{ending[1:]}": f"convert {{given}}/pairs -o {{out}}{ending}"
        for ending in sorted(WRITERS.keys() - {".jsonl", ".txt"})
    },
    **{
        f"train-{task}": f"train {data} --task {task} --steps 2 -o {{out}}"
        for task, data in _TRAINING.items()
    },
    "split-text": "split {given}/documents -o {out}.txt.gz",
    "learn": "learn {given}/documents --lang qaa -o {out}",
    "tokenizer": "tokenizer {given}/documents -o {out}",
    "templates": "templates {lang} -o {out}.xlsx",
    "train-linear": "train {given}/labelled -o {out}",
    "evaluate": "evaluate {given}/classifier {given}/labelled -o {out}",
    "report": "report {given}/documents -o {out}.html",
    "audit": "audit {given}/pairs -o {out}.xlsx",
    "audit-read": "audit {out} --read {given}/verdicts.csv",
    "run": "run {given}/recipe.toml --set text={given}/documents -o {out}",
    "run-copy": "run demo --copy {out}",
}
# They have no --overwrite.
WRITTEN_ONCE = ("audit-read", "run-copy")
WORDS = "serikali wananchi mkutano elimu afya kilimo mvua soko katika kwa na ya wa za maji"


def arguments(name, site, given, out="out"):
    is_new = Path(given).name != "old"
    values = {"site": site, "given": given, "out": out, "seed": int(is_new)}
    values["lang"] = "swa" if is_new else "zul"
    return [word.format_map(values) for word in COMMANDS[name].split()]


def prepare(folder, names):
    chance = random.Random(folder.name)
    lines = [" ".join(chance.choices(WORDS.split(), k=12)).capitalize() + "." for _ in range(40)]
    english = [f"The news of day {chance.randrange(10**6)} is about rain and water." for _ in lines]
    pairs = [{"src": a, "tgt": b} for a, b in zip(english, lines, strict=True)]
    corpora = {
        "documents": [{"text": line} for line in [*lines, lines[0]]],
        "pairs": [pair | {"src_lang": "eng", "tgt_lang": "swa"} for pair in pairs],
        "labelled": [{"text": line, "label": str("mvua" in line)} for line in lines],
        "blank": [{"text": " ", "edition": folder.name}],
    }
    folder.mkdir(parents=True)
    for name, rows in corpora.items():
        (folder / f"{name}.jsonl").write_text("\n".join(map(json.dumps, rows)))
        if name != "blank":
            afrocorpus.convert(folder / f"{name}.jsonl", folder / name, workers=1)
    (folder / "eng.txt").write_text("\n".join(english))
    (folder / "swa.txt").write_text("\n".join(lines))
    (folder / "recipe.toml").write_text(RECIPE)
    needed = " ".join(COMMANDS[name] for name in names)
    if "/classifier" in needed:
        afrocorpus.train(folder / "labelled", folder / "classifier", workers=1)
    if "/verdicts" in needed:
        _judge(folder)
    if "/encoder" in needed:
        _encoder(folder / "encoder")


def _encoder(folder):
    import transformers

    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", ".", *WORDS.split()]
    transformers.BertTokenizer({piece: n for n, piece in enumerate(pieces)}).save_pretrained(folder)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1}
    config = transformers.BertConfig(vocab_size=len(pieces), num_attention_heads=2, **sizes)
    transformers.BertForMaskedLM(config).save_pretrained(folder)


def _judge(folder):
    import openpyxl

    afrocorpus.audit(folder / "pairs", folder / "sheet.xlsx", workers=1)
    header, *rows = openpyxl.load_workbook(folder / "sheet.xlsx").active.values
    with (folder / "verdicts.csv").open("w", newline="", encoding="utf-8") as file:
        verdicts = [["right", row[header.index("item")]] for row in rows]
        csv.writer(file).writerows([["verdict", "item"], *verdicts])
