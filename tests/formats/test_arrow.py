import pyarrow as pa
import pyarrow.feather
import pytest

import afrocorpus

datasets = pytest.importorskip("datasets")


def dataset(texts, labels):
    features = {"text": datasets.Value("string"), "label": datasets.ClassLabel(names=["bad", "ok"])}
    return datasets.Dataset.from_dict({"text": texts, "label": labels}, datasets.Features(features))


def test_a_saved_folder_keeps_its_splits_and_names_its_labels(cli):
    splits = {"train": dataset(["a", "b"], [1, 0]), "validation": dataset(["c"], [-1])}
    datasets.DatasetDict(splits).save_to_disk("saved")
    datasets.load_from_disk("saved").map(lambda row: {"text": row["text"].upper()})
    assert [(r["text"], r["label"], r["split"]) for r in cli.convert("saved")] == [
        ("a", "ok", "train"),
        ("b", "bad", "train"),
        ("c", None, "dev"),
    ]
    assert [record["split"] for record in cli.convert("saved/validation")] == ["dev"]


def test_tags_get_their_names(cli):
    tags = datasets.Sequence(datasets.ClassLabel(names=["O", "B-PER"]))
    features = {"tokens": datasets.Sequence(datasets.Value("string")), "ner_tags": tags}
    columns = {"tokens": [["Audu", "ne"], ["Zo"]], "ner_tags": [[1, 0], [0]]}
    saved = datasets.Dataset.from_dict(columns, datasets.Features(features), split="test")
    saved.save_to_disk("saved")
    assert [(r["text"], r["tags"], r["split"]) for r in cli.convert("saved")] == [
        ("Audu ne", ["B-PER", "O"], "test"),
        ("Zo", ["O"], "test"),
    ]


def test_a_feather_file_of_translations(cli):
    pyarrow.feather.write_feather(
        pa.table({"translation": [{"en": "Yes", "zu": "Yebo"}]}), "a.arrow"
    )
    [pair] = cli.convert("a.arrow")
    assert (pair["src"], pair["tgt"], pair["tgt_lang"]) == ("Yes", "Yebo", "zul")


def test_damaged_files_give_only_clear_errors(cli, fuzz, tmp_path):
    dataset(["moja mbili tatu " * 30, "nne"], [0, 1]).save_to_disk("saved")
    fuzz("a.arrow", next((tmp_path / "saved").glob("*.arrow")).read_bytes())


def test_a_damaged_length_is_a_clear_error(cli):
    sink, table = pa.BufferOutputStream(), pa.table({"text": ["a" * 4000]})
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write(table)
    length, absurd = ((number).to_bytes(8, "little") for number in (4008, 1 << 60))
    path = cli.write("a.arrow", sink.getvalue().to_pybytes().replace(length, absurd))
    assert "not a whole Arrow file" in cli.refused("convert", path, "-o", "o")


def test_parquet_files_and_datasets_in_memory_name_their_labels_too(cli):
    labelled = dataset(["a", "b"], [1, 0])
    labelled.to_parquet("hub.parquet")
    afrocorpus.convert(labelled, "memory.jsonl")
    for name in ("hub.parquet", "memory.jsonl"):
        assert [row["label"] for row in cli.convert(name)] == ["ok", "bad"]


def test_text_inside_lists_and_objects_is_nfc(cli):
    tokens = pa.array([["e\u0301"], None], pa.large_list(pa.large_string()))
    answers = [None, {"text": ["o\u0323"], "start": [0]}]
    afrocorpus.convert(pa.table({"text": ["a", "b"], "tokens": tokens, "x": answers}), "o.jsonl")
    assert [(row["tokens"], row["x"]) for row in cli.records("o.jsonl")] == [
        (["\xe9"], None),
        (None, {"text": ["\u1ecd"], "start": [0]}),
    ]
