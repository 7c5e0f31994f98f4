import contextlib
import json
import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest

import afrocorpus
from afrocorpus.evaluation.benchmark_prompts import BUNDLED, BenchmarkPrompts
from afrocorpus.instructions.library import Library

pytest.importorskip("torch")
pytest.importorskip("lm_eval")

WORDS = {
    "the water is very cold": "maji ni baridi sana leo",
    "a child reads one book": "mtoto anasoma kitabu kimoja tu",
}
FEELINGS = {"nzuri": "positive", "safi": "positive", "mbaya": "negative", "kawaida": "neutral"}
SIDES = {"src_lang": "eng", "tgt_lang": "swa"}
PROVERB = "Haraka haraka haina baraka kamwe."
BITS = "Bits (lower is better)"
MMLU = "question\tchoices\tanswer\n"


def write(name, rows):
    Path(name).write_text("".join(json.dumps(row) + "\n" for row in rows), "utf-8")
    return name


def pairs(**columns):
    return [{"src": src, "tgt": tgt} | SIDES | columns for src, tgt in WORDS.items()]


def tweets(labels=FEELINGS, **columns):
    return [{"text": text, "label": labels[text], "lang": "swa"} | columns for text in labels]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """`tuned` has learnt WORDS and FEELINGS from English prompts, and `base` one proverb."""
    folder = tmp_path_factory.mktemp("models")
    with contextlib.chdir(folder):
        # Dev repeats train here, which one build would reject as a leak.
        for split in ("train", "dev"):
            inputs = [write("p.jsonl", pairs(split=split)), write("t.jsonl", tweets(split=split))]
            afrocorpus.build_instruct(inputs, split, prompts="english")
        afrocorpus.convert(["train", "dev"], "instructions")
        afrocorpus.train("instructions", "tuned", steps=80, workers=1)
        text = [{"text": PROVERB, "lang": "swa", "split": split} for split in ("train", "dev")]
        afrocorpus.train(write("text.jsonl", text), "base", steps=3, workers=1)
    return folder


@pytest.fixture
def cli(cli, folder, monkeypatch):
    """With the models at hand, and no network."""
    for name in ("tuned", "base"):
        shutil.copytree(folder / name, name, ignore=shutil.ignore_patterns("checkpoints"))
    attempts = []
    monkeypatch.setattr(socket, "getaddrinfo", lambda *address, **_: attempts.append(address))
    yield cli
    assert not attempts


@pytest.fixture
def asked(monkeypatch):
    """Each list of tokens that the harness scores or continues, spelled out."""
    from afrocorpus.evaluation.harness import _Runner

    texts = []

    def spy(name, rows):
        def method(self, *arguments, **options):
            texts.extend(map(self.tokenizer.decode, rows(*arguments, **options)))
            return real(self, *arguments, **options)

        real = getattr(_Runner, name)
        monkeypatch.setattr(_Runner, name, method)

    spy("_loglikelihood_tokens", lambda requests, **_: [a + b for _, a, b in requests])
    spy("_model_generate", lambda context, **_: context.tolist())
    return texts


def test_bits_by_language_and_by_source_add_up_and_compare(cli):
    cli.write("zul/news.txt", "Sawubona mngane\nYebo")
    cli.write("both.jsonl", pairs(source="bible"))
    tables = cli.ok(
        "evaluate", "base", "zul/news.txt", "both.jsonl", "--task", "bits", "--compare", "tuned"
    )["tables"]
    by_language = {(row["lang"], row["model"]): row for row in tables[BITS]}
    by_source = {(row["source"], row["model"]): row for row in tables["Bits by source"]}
    models = ("base", "tuned")
    assert list(by_language) == [(x, m) for x in ("eng", "swa", "zul", "all") for m in models]
    assert by_source["bible", "base"]["characters"] == len("".join([*WORDS, *WORDS.values()]))
    for model in models:
        [alone] = cli.ok("evaluate", model, "zul/news.txt")["tables"][BITS]
        assert (alone["lang"], alone["texts"], alone["characters"]) == ("zul", 2, 19)
        for row in (by_language["zul", model], by_source["news", model]):
            assert row["bits_per_byte"] == pytest.approx(alone["bits_per_byte"], rel=0.01)
    assert by_source["all", "base"]["bits_per_byte"] == by_language["all", "base"]["bits_per_byte"]


def test_overlap_is_counted_for_each_model_that_has_a_sketch(cli):
    cli.write("test.txt", f"Wahenga walisema hivi. {PROVERB} Nasi twakubali.\nMvua inanyesha.")
    shutil.copytree("base", "other", ignore=shutil.ignore_patterns("seen.parquet"))
    summary = cli.ok("evaluate", "tuned", "test.txt", "--compare", "base", "--compare", "other")
    assert summary["tables"]["Overlap with training text"] == [
        {"input": "test.txt", "model": "base", "records": 2, "overlapping": 1, "percent": 50}
    ]
    warning, unchecked = summary["notes"][-2:]
    assert warning.startswith("Warning: 1 of the 2 records") and "text of base" in warning
    assert unchecked == "other has no sketch of its training text, so overlap was not checked."


def test_a_tuned_model_is_prompted_as_it_was_trained(cli, folder):
    # Someone's model may come with such settings, and is to be decoded greedily all the same.
    cli.write("tuned/generation_config.json", '{"max_new_tokens": 2, "repetition_penalty": 1.5}')
    # One label is wrong: F1 is 2/3 for positive and for negative, and 1 for neutral.
    cli.write("test.jsonl", tweets(FEELINGS | {"safi": "negative"}))
    summary = cli.ok("evaluate", "tuned", "test.jsonl", cli.write("pairs.jsonl", pairs()))
    scores = {"accuracy": 75, "f1": 75, "majority_accuracy": 50, "majority_f1": 33.33}
    assert summary["tables"]["Sentiment, english prompts"] == [
        {"lang": "swa", "records": 4} | scores
    ]
    perfect = [
        {"direction": way, "records": 2, "bleu": 100, "chrf": 100} for way in ("eng-swa", "swa-eng")
    ]
    assert summary["tables"]["Translation, english prompts"] == perfect
    assert "The English prompts are model-written." in summary["notes"]
    summary = cli.ok("evaluate", "tuned", folder / "instructions", "--task", "translation")
    assert summary["tables"]["Translation, stored prompts"] == perfect
    assert summary["rejected"] == {"other_task": 4}
    assert "The English prompts are model-written." in summary["notes"]
    summary = cli.ok("evaluate", "tuned", folder / "instructions", "--task", "sentiment")
    assert summary["tables"]["Sentiment, stored prompts"][0]["accuracy"] == 100


def test_each_prompt_mode_has_its_templates_and_labels(cli, asked):
    cli.write("hau/train.tsv", "tweet\tlabel\nto\tneutral\n")
    cli.write("hau/test.tsv", "tweet\tlabel\n" + "".join(f"x{n}\tPositive\n" for n in range(12)))
    tables = cli.ok("evaluate", "base", "hau", "--prompts", "english", "--prompts", "native")
    assert list(tables["tables"]) == ["Sentiment, english prompts", "Sentiment, native prompts"]
    library = Library.load()
    for templates in (library.english, library.find("hau")):
        words = list(templates.labels.values())[:3]
        prompt = templates.filled("sentiment", labels=", ".join(words))[0]
        assert {f"<s> {prompt} x7\nOutput: {word}" for word in words} <= set(asked)
    asked.clear()
    cli.ok("evaluate", "base", "hau", "--prompts", "multiple")
    assert {text.split()[1] for text in asked} == {"Wane", "Gano", "Mene", "Karanta"}


def test_multiple_choice_and_inference_are_read_as_irokobench_saves_them(cli, asked):
    rows = ["Nani?\t['Juma', \"ng'ombe\"]\tb", "A?\t['1', '2']\tC", "B?\tone or two\tA", "C?\t\tA"]
    cli.write("mmlu/swa/test.tsv", "\ufeff" + MMLU.title() + "\r\n".join(rows))
    cli.write("nli/swa/test.csv", "premise,hypothesis,label\nMvua.,Jua.,Contradiction \nA,B,-\n")
    summary = cli.ok("evaluate", "tuned", "mmlu", "nli", "--prompts", "native")
    assert summary["rejected"] == {"no_answer": 1, "no_choices": 2, "no_label": 1}
    assert [rows[0]["records"] for rows in summary["tables"].values()] == [1, 1]
    question = "Jibu swali hili. Chagua herufi moja (A, B): Nani?\nA. Juma\nB. ng'ombe"
    assert asked[:2] == [f"<s><|user|> {question}<|assistant|> {letter}" for letter in "AB"]
    assert [text.partition("uongo): ")[2] for text in asked[2:]] == [
        f"1. Mvua.\n2. Jua.<|assistant|> {word}" for word in ("kweli", "haijulikani", "uongo")
    ]


def test_the_right_answer_is_the_one_that_the_file_names(cli, monkeypatch):
    from afrocorpus.evaluation.harness import _Runner

    def prefers(self, requests, **_):
        return [(float(request.args[1] in ("B", "false")), False) for request in requests]

    monkeypatch.setattr(_Runner, "loglikelihood", prefers)
    for lang, letters in (("swa", "AABC"), ("hau", "BBBC")):
        cli.write(
            f"{lang}/test.tsv", MMLU + "".join(f"Q?\t['x', 'y', 'z']\t{x}\n" for x in letters)
        )
    cli.write("nli.csv", "premise,hypothesis,label\n" + "a,b,contradiction\n" * 4 + "a,b,neutral")
    mmlu, nli = cli.ok("evaluate", "tuned", "swa", "hau", "nli.csv")["tables"].values()
    assert [(row["lang"], row["accuracy"], row["majority_accuracy"]) for row in mmlu] == [
        ("swa", 25, 50),
        ("hau", 75, 75),
        ("average", 50, 62.5),
    ]
    assert nli[0]["accuracy"] == 80
    # Two data sets of one language stay apart.
    shutil.copytree("hau", "more/swa")
    [rows] = cli.ok("evaluate", "tuned", "swa", "more")["tables"].values()
    assert [(row["data"], row["accuracy"]) for row in rows] == [("swa", 25), ("more", 75)]


def test_own_benchmark_templates_serve_a_new_language(cli, asked):
    cli.write("wal/test.csv", "premise,hypothesis,label\nA,B,neutral\n")
    assert "--prompts english" in cli.refused("evaluate", "base", "wal")
    labels = '[labels]\nentailment = "tuma"\nneutral = "tuma gidenna"\ncontradiction = "wordo"\n'
    cli.write("wal.toml", f'\ufeffnli = ["Doora ({{labels}}):"]\n{labels}')
    notes = cli.ok("evaluate", "base", "wal", "--benchmark-templates", "wal.toml")["notes"]
    assert "The Wolaytta prompts are the user's own." in notes
    # One label begins another, so their ends are scored too.
    assert asked[0] == "<s> Doora (tuma, tuma gidenna, wordo): 1. A\n2. B\nOutput: tuma\n"
    for content in ('nli = ["{x}"]', 'nli = ["a"]', "mmlu = 3", "=", "format_version = 2"):
        cli.write("wal.toml", content)
        error = cli.refused("evaluate", "base", "wal", "--benchmark-templates", "wal.toml")
        assert error.startswith("error: wal.toml: ")


def test_bundled_benchmark_templates_cover_the_bundled_languages_and_say_who_wrote_them():
    bundled = BenchmarkPrompts.load().templates
    assert [found.lang for found in bundled] == [found.lang for found in Library.load().templates]
    for found in bundled:
        assert found.credit.endswith("are model-written."), BUNDLED / f"{found.lang}.toml"
        assert [len(set(found.prompts[task])) for task in ("mmlu", "nli")] == [4, 4]


def test_a_long_input_loses_its_end_and_never_its_instruction(cli, asked):
    cli.write("in.jsonl", tweets({"mwanzo " + "neno " * 3000 + "mwisho": "positive"}))
    assert cli.ok("evaluate", "tuned", "in.jsonl")["changed"] == {"prompts cut to fit tuned": 1}
    assert asked[0].startswith("<s><|user|> What sentiment") and "mwanzo neno" in asked[0]
    assert "mwisho" not in asked[0] and asked[0].endswith("<|assistant|> negative")


def test_one_file_for_each_language_is_paired_line_by_line(cli):
    first, second = WORDS
    cli.write("en-swa/dev.en", f"{first}\nno translation\n{second}\n\n")
    cli.write("en-swa/dev.swa", f"\ufeff{WORDS[first]}\r\n\r\n{WORDS[second]}")
    cli.write("en-swa/train.swa", "maji")
    cli.write("en-swa/about.tsv", "Scope\tDomain\na\tb\n")
    summary = cli.ok("evaluate", "tuned", "en-swa", "--task", "translation")
    assert [row["chrf"] for row in summary["tables"]["Translation, english prompts"]] == [100, 100]
    assert (summary["used"], summary["rejected"]) == (2, {"empty": 1})
    cli.write("en-swa/dev.fuc.txt", "amanzi")
    assert "has 3 lines but" in cli.refused("evaluate", "tuned", "en-swa", "--task", "translation")


def test_a_limit_samples_each_language_by_the_seed(cli):
    rows = [{"text": "a" * size, "lang": lang} for size in range(1, 40) for lang in ("swa", "zul")]
    cli.write("in.jsonl", [*rows, {"text": "b", "lang": "yor"}])

    def sampled(seed):
        summary = cli.ok("evaluate", "base", "in.jsonl", "--limit", 5, "--seed", seed)
        assert (summary["read"], summary["rejected"]) == (79, {"limit": 68})
        return [(row["texts"], row["characters"]) for row in summary["tables"][BITS]]

    assert [texts for texts, _ in sampled(1)] == [5, 1, 5, 11]
    assert sampled(1) == sampled(1) != sampled(2)


def test_the_benchmarks_run_as_they_are_published(cli, data):
    iroko, mafand = data / "tasks/masakhane-nlu/IrokoBench", data / "parallel/mafand"
    inputs = [iroko / "afrimmlu", iroko / "africanli", data / "tasks/afrisenti/data"]
    inputs += [mafand / "tsv_files/*/dev.tsv.gz"]
    options = ("--limit", 1, "--max-tokens", 2, "--prompts", "native")
    summary = cli.ok("evaluate", "base", *inputs, *options)
    mmlu, nli, sentiment, translation = summary["tables"].values()
    eight = ["amh", "eng", "fra", "hau", "swa", "xho", "yor", "zul", "average"]
    assert [row["lang"] for row in mmlu] == [row["lang"] for row in nli] == eight
    assert [row["lang"] for row in sentiment] == ["amh", "hau", "swa", "yor", "average"]
    assert {row["direction"]: row["records"] for row in translation[-2:]} == {
        "average eng-*": 6,
        "average *-eng": 6,
    }
    assert set(summary["rejected"]) <= {"limit", "empty"}


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        ("text,label\na,buy\n", "", "--task bits"),
        ("text,label\na,1\n", "--task sentiment", "labels are numbers"),
        ("text,label\na,positive\n", "", "Give it with --lang"),
        ("premise,hypothesis,label\na,b,0\n", "", "labels are numbers"),
        ("premise,hypothesis,label\na,b,yes\n", "", "rejected as no_label"),
        ("question,answer\na,b\n", "", "mmlu needs question, choices, answer"),
        ("text\na\n", "--task nli", "nli needs premise"),
        ("text\na\n", "--task translation", "translation needs src, tgt"),
        ("text\na\n", "--split test", "holds no test records"),
        ("text\na\n", "--compare ./absent", "absent holds no model"),
        ("instruction,inputs,targets\na,b,c\n", "--task topic", "no topic task"),
    ],
)
def test_bad_input_is_refused_with_its_cause(cli, content, options, cause):
    assert cause in cli.refused("evaluate", "base", cli.write("in.csv", content), *options.split())


def test_without_the_harness_bits_work_and_tasks_say_what_to_install(cli, monkeypatch):
    monkeypatch.delitem(sys.modules, "afrocorpus.evaluation.harness", raising=False)
    monkeypatch.setitem(sys.modules, "lm_eval.api.instance", None)
    cli.write("pairs.jsonl", pairs())
    assert 'pip install "lm-eval' in cli.refused("evaluate", "base", "pairs.jsonl")
    assert cli.ok("evaluate", "base", "pairs.jsonl", "--task", "bits")["used"] == 2


STOCK_TASK = """
task: {name}
dataset_path: json
dataset_kwargs: {{data_files: {{test: {name}.jsonl}}}}
test_split: test
doc_to_text: "{{{{instruction}}}} {{{{inputs}}}}"
doc_to_target: targets
"""
STOCK_SENTIMENT = """
output_type: multiple_choice
doc_to_choice: [positive, negative, neutral]
metric_list: [{metric: acc}]
"""
STOCK_TRANSLATION = """
output_type: generate_until
generation_kwargs: {until: ["</s>"], do_sample: false, max_gen_toks: 40}
metric_list: [{metric: bleu}]
"""


def test_the_stock_harness_runs_an_export_offline_and_agrees(cli):
    cli.write("tweets.jsonl", tweets(FEELINGS | {"safi": "negative"}))
    cli.write("pairs.jsonl", [row | {"tgt": row["tgt"] + " jamani"} for row in pairs()])
    for source, name, rest in (
        ("tweets.jsonl", "feel", STOCK_SENTIMENT),
        ("pairs.jsonl", "say", STOCK_TRANSLATION),
    ):
        cli.ok("build-instruct", source, "-o", f"all-{name}.jsonl", "--prompts", "english")
        rows = [row for row in cli.records(f"all-{name}.jsonl") if row.get("tgt_lang") != "eng"]
        cli.write(f"{name}.jsonl", rows)
        cli.write(f"{name}.yaml", STOCK_TASK.format(name=name) + rest)
    command = "--model hf --model_args pretrained=tuned --device cpu --apply_chat_template"
    command += " --tasks feel.yaml,say.yaml --output_path stock"
    offline = {"HF_HUB_OFFLINE": "1", "HF_HOME": str(Path("cache").resolve())}
    # Otherwise it starts a process on each core, for a standard error that is not compared.
    alone = {"DISABLE_MULTIPROC": "1", "OMP_NUM_THREADS": "1"}
    done = subprocess.run(
        [sys.executable, "-m", "lm_eval", *command.split()],
        env=os.environ | offline | alone,
        capture_output=True,
        encoding="utf-8",
    )
    assert done.returncode == 0, done.stderr
    stock = json.loads(next(Path("stock").rglob("results*.json")).read_text("utf-8"))["results"]
    ours = cli.ok("evaluate", "tuned", "tweets.jsonl", "pairs.jsonl")["tables"]
    assert (
        ours["Sentiment, english prompts"][0]["accuracy"] == 100 * stock["feel"]["acc,none"] == 75
    )
    bleu = ours["Translation, english prompts"][0]["bleu"]
    assert bleu == round(stock["say"]["bleu,none"], 2) == 81.87
