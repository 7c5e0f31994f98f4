import csv
from collections import Counter
from pathlib import Path

import pytest

from afrocorpus.instructions.library import Library
from afrocorpus.instructions.templates import TASKS

NER = "Amina B-PER\nyuko O\nDar B-LOC\nes I-LOC\nSalaam I-LOC\n\n{x} O\nKenya B-LOC\n"
PAIR = {"src_lang": "eng", "tgt_lang": "swa"}


def built(cli, *arguments):
    cli.ok("build-instruct", *arguments, "-o", "out.jsonl", "--overwrite")
    return cli.records("out.jsonl")


def shown(rows, *names):
    return [tuple(row[name] for name in names) for row in rows]


def test_each_input_has_its_task_inferred_and_its_labels_in_its_language(cli):
    inputs = [
        cli.write("ner.txt", NER),
        cli.write("pos.conll", "Watoto NOUN\nwanacheza VERB\n"),
        cli.write("qa.jsonl", [{"question": "Nani?", "context": "Ni Juma.", "answers": ["Juma"]}]),
        cli.write("topic.csv", "Text;Category\r\nSimba yashinda;Sports \r\nBunge;siasa\r\n"),
        cli.write("tweets.tsv", "tweet\tlabel\nSafi {labels}\tPOSITIVE\n"),
    ]
    rows = built(cli, *inputs, "--lang", "sw")
    assert shown(rows, "task", "inputs", "targets") == [
        ("ner", "Amina yuko Dar es Salaam", "B-PER O B-LOC I-LOC I-LOC"),
        ("ner", "{x} Kenya", "O B-LOC"),
        ("pos", "Watoto wanacheza", "NOUN VERB"),
        ("qa", "Ni Juma.\nNani?", "Juma"),
        ("topic", "Simba yashinda", "michezo"),
        ("topic", "Bunge", "siasa"),
        ("sentiment", "Safi {labels}", "chanya"),
    ]
    assert rows[4]["instruction"] == "Mada ya maandishi haya ni ipi? Chagua moja (siasa, michezo):"
    rows = built(cli, *inputs[3:], "--lang", "sw", "--prompts", "english")
    assert [row["targets"] for row in rows] == ["sports", "politics", "positive"]
    assert rows[2]["instruction"].endswith("Choose one (positive, negative):")


def test_every_bundled_language_has_four_templates_for_every_task():
    library = Library.load()
    for lang in ("swa", "hau", "yor", "zul", "xho", "amh", "eng", "fra"):
        found = library.find(lang)
        assert [len(set(found.prompts[task])) for task in TASKS] == [4] * 6
        assert len(set(found.labels.values())) == len(library.english.labels)


def test_each_word_has_one_tag_or_the_record_is_rejected(cli):
    rows = [
        {"tokens": ["New York", "ni"], "tags": ["B-LOC", "O"]},
        {"tokens": ["a", "b"], "tags": ["O"]},
        {"tokens": ["a", "b"], "tags": ["O", None]},
    ]
    out = built(cli, cli.write("in.jsonl", rows), "--lang", "swa")
    assert shown(out, "inputs", "targets") == [("New_York ni", "B-LOC O")]
    assert shown(cli.records("out.rejected.jsonl"), "reason") == [("missing_tag",)] * 2
    table = """tokens,tags\nJuma yupo,B-PER O\n"['Dar', ',']","['B-LOC', 'O']"\n"""
    out = built(cli, cli.write("in.csv", table), "--lang", "swa")
    assert shown(out, "inputs", "targets") == [("Juma yupo", "B-PER O"), ("Dar ,", "B-LOC O")]


def test_answers_are_read_as_afriqa_spells_them(cli):
    answers = ["['Jami'ar Abuja']", "['uku', 'huɗu']", '["a\'a"]', "['lo''o']", "[1]", "[]"]
    cli.write("in.jsonl", [{"question": f"{n}?", "answers": a} for n, a in enumerate(answers)])
    rows = built(cli, "in.jsonl", "--lang", "hau")
    assert [row["targets"] for row in rows] == ["Jami'ar Abuja", "uku", "a'a", "lo''o", "[1]"]
    assert shown(cli.records("out.rejected.jsonl"), "reason") == [("no_answer",)]


@pytest.mark.parametrize(
    ("columns", "options", "cause"),
    [
        ({"label": "greeting"}, "--lang swa", "Name it with --task: topic or sentiment"),
        ({"label": "greeting"}, "--lang swa --task topic", "no word for these labels: greeting"),
        ({"label": ["sports", "health"]}, "--lang swa --task topic", "Give each text one label"),
        ({"label": 1}, "--lang swa --task sentiment", "the labels are numbers"),
        ({"tokens": ["a"], "tags": [3]}, "--lang swa", "the tags are numbers"),
        ({"label": "sports"}, "--lang swa --task ner", "ner needs the columns tokens and tags"),
        ({"label": "sports"}, "", "Give it with --lang"),
        ({"label": "sports"}, "--lang wal", "no templates in Wolaytta (wal)"),
        ({"label": "sports"}, "--lang swa --cap topik=3", "Did you mean topic?"),
    ],
)
def test_what_is_ambiguous_is_refused_with_the_cause(cli, columns, options, cause):
    cli.write("in.jsonl", [{"text": "Habari"} | columns])
    assert cause in cli.refused("build-instruct", "in.jsonl", "-o", "out", *options.split())


def test_a_folder_for_each_language_states_the_language(cli):
    for folder in ("hau", "yor_Latn"):
        cli.write(f"data/{folder}/dev.tsv", f"tweet\tlabel\n{folder}\tneutral\n")
    expected = [("hau", "dev", "tsaka-tsaki"), ("yor", "dev", "àárín")]
    assert shown(built(cli, "data"), "lang", "split", "targets") == expected
    assert shown(built(cli, "data/hau", "--lang", "swa"), "lang") == [("swa",)]


@pytest.mark.parametrize("output", ["out.jsonl", "-"])
def test_no_text_crosses_splits_through_another_task_or_direction(cli, output):
    pairs = [
        {"src": "Amina is here", "tgt": "Amina yupo.", "split": "train"} | PAIR,
        {"src": "Maji", "tgt": "Water", "src_lang": "swa", "tgt_lang": "eng", "split": "train"},
        {"src": "water", "tgt": "Ruwa", "src_lang": "eng", "tgt_lang": "hau", "split": "dev"},
        {"src": "Fire", "tgt": "Moto", "split": "train"} | PAIR,
    ]
    cli.write("pairs.jsonl", pairs)
    tagged = {"tokens": ["Amina", "yupo", "."], "tags": ["B-PER", "O", "O"], "split": "test"}
    cli.write("ner.jsonl", [tagged | {"lang": "swa"}])
    result = cli("build-instruct", "pairs.jsonl", "ner.jsonl", "-o", output)
    rows = cli.records(cli.write("shown.jsonl", result.out) if output == "-" else output)
    assert shown(rows, "inputs", "split") == [
        ("water", "dev"),
        ("Ruwa", "dev"),
        ("Fire", "train"),
        ("Moto", "train"),
        ("Amina yupo .", "test"),
    ]


def test_caps_sample_train_exactly_and_keep_both_directions(cli):
    pairs = [
        {"src": f"s{n}", "tgt": f"t{n}", "src_lang": "eng", "tgt_lang": ("swa", "hau")[n % 2]}
        | {"split": "dev" if n < 20 else "train"}
        for n in range(120)
    ]
    cli.write("pairs.jsonl", pairs)
    cli.write("topics.jsonl", [{"text": f"x{n}", "label": "health"} for n in range(30)])
    caps = ("--cap", 7, "--cap", "translation=10", "--cap", "translation:Hausa=40")
    arguments = ("build-instruct", "pairs.jsonl", "topics.jsonl", "--lang", "swa", *caps)
    summary = cli.ok(*arguments, "-o", "out")
    assert summary["tables"]["Instructions by language"] == [
        {"task": "translation", "hau": 60, "swa": 30, "all": 90},
        {"task": "topic", "hau": 0, "swa": 7, "all": 7},
        {"task": "all", "hau": 60, "swa": 37, "all": 97},
    ]
    assert (summary["read"], summary["rejected"]) == (150, {"cap": 75 + 23})
    train = [row for row in cli.records("out") if row["split"] == "train"]
    assert Counter(row["lang"] for row in train) == {"hau": 40, "swa": 10}


def test_other_layouts_add_their_columns_and_can_be_made_from_instructions(cli):
    cli.write("pairs.jsonl", [{"src": "Water", "tgt": "Maji"} | PAIR])
    prompt = "Tafsiri kutoka Kiingereza hadi Kiswahili: Water"
    cli.ok("build-instruct", "pairs.jsonl", "-o", "chat", "--layout", "messages")
    assert cli.convert("chat")[0]["messages"] == [
        {"role": "user", "content": prompt},
        {"role": "assistant", "content": "Maji"},
    ]
    rows = built(cli, "chat", "--layout", "completion")
    assert shown(rows, "prompt", "completion")[0] == (f"{prompt}\n", "Maji")


def edit(path, changes):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.reader(file))
    with Path(path).open("w", encoding="utf-8-sig", newline="") as file:
        edited = ([*row[:3], changes.get(f"{row[0]} {row[1]}", row[3])] for row in rows)
        csv.writer(file, delimiter=";").writerows(edited)


@pytest.mark.parametrize("name", ["yor.xlsx", "fra.csv", "amh.tsv", "eng.csv"])
def test_an_exported_sheet_reads_back_the_same(cli, name):
    cli.ok("templates", name[:3], "-o", name)
    assert [path.name for path in Path().iterdir()] == [name]
    ours, bundled = Library.load(Path(name)).templates[0], Library.load().find(name[:3])
    assert ours == bundled
    assert "--overwrite" in cli.refused("templates", name[:3], "-o", name)


def test_a_speaker_corrects_a_sheet_and_marks_it_reviewed(cli):
    cli.ok("templates", "Kiswahili", "-o", "mine/sheet.csv")
    edit("mine/sheet.csv", {"labels neutral": "kawaida", "about reviewed_by": "Lugha Yetu"})
    cli.write("in.jsonl", [{"text": "Sawa", "label": "neutral", "lang": "swa"}])
    cli.ok("build-instruct", "in.jsonl", "-o", "out", "--templates", "mine")
    assert cli.records("out")[0]["targets"] == "kawaida"
    card = Path("out/README.md").read_text("utf-8")
    assert "prompts were reviewed by Lugha Yetu." in card and "model-written" not in card


FILLED = {"sentiment 1": "Doora ({labels}):", "labels positive": "lo''o"}
FILLED |= {"labels negative": "iita", "labels neutral": "giddo"}


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({}, None),
        ({"labels neutral": ""}, "not translated: neutral"),
        ({"labels neutral": "Neutral"}, "not translated: neutral"),
        ({"sentiment 2": "Doora {label}"}, "has {label}, which nothing would fill"),
        ({"qa 1": "Answer this question:"}, "is still in English"),
        ({"labels negative": "lo''o"}, "two labels one word"),
    ],
)
def test_a_new_language_starts_from_the_english_sheet(cli, changes, cause):
    cli.ok("templates", "wal", "-o", "wal.csv")
    edit("wal.csv", FILLED | changes)
    cli.write("in.jsonl", [{"text": "Saro", "label": "positive", "lang": "wal"}])
    if cause:
        message = cli.refused("build-instruct", "in.jsonl", "-o", "out", "--templates", "wal.csv")
        assert cause in message
    else:
        rows = built(cli, "in.jsonl", "--templates", "wal.csv")
        assert shown(rows, "instruction", "targets") == [("Doora (lo''o, iita):", "lo''o")]


def test_upstream_files_are_read_as_they_are(cli, data):
    tasks = data / "tasks"
    folders = [
        "afriqa/data/queries/hau",
        "masakhane-pos/data/xho",
        "sib-200/data/annotated/swh_Latn",
    ]
    folders += ["hausa-voa-ner/data/hausa_ner", "swahili-sentiment/swahili.csv"]
    rows = built(cli, *(tasks / folder for folder in folders))
    assert set(shown(rows, "task", "lang")) == {
        *(("qa", "hau"), ("pos", "xho"), ("topic", "swh"), ("ner", "hau"), ("sentiment", "swa"))
    }
    assert len({row["id"] for row in rows}) == len(rows)
    tagged = [row for row in rows if row["task"] in ("ner", "pos")]
    assert all(len(row["inputs"].split()) == len(row["targets"].split()) for row in tagged)


def test_an_input_with_nothing_usable_names_the_rule(cli):
    cli.write("in.jsonl", [{"question": "Nani?", "answers": [], "lang": "swa"}])
    result = cli("build-instruct", "in.jsonl", "-o", "out", "--cap", 5)
    assert result.code == 2 and "1 by no_answer" in result.err


PASSAGE = "Mlima Kilimanjaro uko Tanzania, na ndio mrefu kuliko yote barani Afrika."


@pytest.mark.parametrize("built_before", [False, True])
@pytest.mark.parametrize("passage", [PASSAGE, "Uko Tanzania."])
def test_a_test_questions_passage_is_not_in_train(cli, passage, built_before):
    contexts = {
        "train": [passage.upper(), "Ziwa Viktoria liko kati ya nchi tatu.", None, "-"],
        "test": [passage, None, "-"],
    }
    for split, some in contexts.items():
        rows = [{"question": f"{split} {n}?", "context": text} for n, text in enumerate(some)]
        cli.write(f"{split}.jsonl", [row | {"answers": "Ndiyo", "lang": "swa"} for row in rows])
        cli.ok("build-instruct", f"{split}.jsonl", "-o", f"built-{split}")
    inputs = ("built-train", "built-test") if built_before else ("train.jsonl", "test.jsonl")
    rows = built(cli, *inputs)
    assert [row["context"] for row in rows] == contexts["train"][1:] + contexts["test"]
    assert shown(cli.records("out.rejected.jsonl"), "reason") == [("leak",)]


def test_a_test_sentence_is_not_inside_another_tasks_train_text(cli):
    cli.write("test.jsonl", [{"src": "Kilimanjaro is the highest.", "tgt": PASSAGE} | PAIR])
    texts = [f"{'Watalii wengi wamefika mwaka huu. ' * 9}{end}" for end in (PASSAGE, "Karibu.")]
    cli.write("news.jsonl", [{"text": text, "label": "travel", "lang": "swa"} for text in texts])
    rows = built(cli, "test.jsonl", "news.jsonl")
    assert [row["inputs"] for row in rows if row["task"] == "topic"] == texts[1:]


@pytest.mark.parametrize(
    "choices",
    [
        {"choices": ["Lamu", "Nairobi"]},
        {"Choices": "['Lamu', 'Nairobi']"},
        {"options": {"a": "Lamu", "b": "Nairobi"}},
        {"choices": {"label": ["A", "B"], "text": ["Lamu", "Nairobi"]}},
        {"A": "Lamu", "B": "Nairobi", "C": None},
    ],
)
def test_a_question_is_followed_by_its_choices(cli, choices):
    rows = [{"question": "Mji mkuu?", "answer": answer} for answer in ("B", "Nairobi", "1")]
    out = built(cli, cli.write("in.jsonl", [row | choices for row in rows]), "--lang", "swa")
    asked = "Mji mkuu?\nA. Lamu\nB. Nairobi"
    assert shown(out, "inputs", "targets") == [(asked, "B"), (asked, "Nairobi")]
    assert shown(cli.records("out.rejected.jsonl"), "reason") == [("unknown_choice",)]


@pytest.mark.parametrize(
    "passage", [{"Passage": "Ni Juma.\nYupo."}, {"context": ["Ni Juma.", "Yupo."]}]
)
def test_a_passage_may_have_another_name_or_be_a_list(cli, passage):
    row = {"question": "Nani?", "answer": "Juma", "lang": "swa"} | passage
    cli.write("in.jsonl", [row | {"split": "test"}, row | {"question": "Yupo?"}])
    assert shown(built(cli, "in.jsonl"), "inputs") == [("Ni Juma.\nYupo.\nNani?",)]


def test_labels_with_commas_are_told_apart(cli):
    cli.write("in.jsonl", [{"text": t, "topic": t} for t in ("crime, law", "sports")])
    assert "(sports; crime, law)" in built(cli, "in.jsonl", "--lang", "eng")[0]["instruction"]
