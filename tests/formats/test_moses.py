from pathlib import Path

PAIR = {"src": "Hello", "tgt": "Sawubona", "src_lang": "eng", "tgt_lang": "zul"}


def outputs():
    return {p.name: p.read_bytes().decode() for p in Path().glob("pairs.*") if "rej" not in p.name}


def test_each_language_gets_a_file_and_rows_stay_aligned(cli):
    rows = [PAIR | {"src": "One\r\ntwo"}, PAIR | {"tgt": "Ku\u2028nye\x0cnje"}, PAIR]
    summary = cli.ok("convert", cli.write("in.jsonl", rows), "-o", "pairs.moses")
    assert outputs() == {
        "pairs.eng": "One two\nHello\nHello\n",
        "pairs.zul": "Sawubona\nKu nye nje\nSawubona\n",
    }
    assert summary["changed"] == {"line breaks turned to spaces": 2}
    assert summary["output"] == "pairs.eng, pairs.zul"


def test_splits_and_language_pairs_never_share_a_file(cli):
    rows = [PAIR | {"split": "train"}, PAIR | {"split": "test", "tgt": "Molo", "tgt_lang": "xho"}]
    cli.ok("convert", cli.write("in.jsonl", rows), "-o", "pairs.moses")
    assert outputs() == {
        "pairs.train.eng-zul.eng": "Hello\n",
        "pairs.train.eng-zul.zul": "Sawubona\n",
        "pairs.test.eng-xho.eng": "Hello\n",
        "pairs.test.eng-xho.xho": "Molo\n",
    }


def test_sides_with_no_language_are_src_and_tgt(cli):
    cli.ok("convert", cli.write("in.jsonl", [{"src": "a", "tgt": "b"}]), "-o", "pairs.moses.gz")
    assert [cli.convert(f"pairs.{side}.gz")[0]["text"] for side in ("src", "tgt")] == ["a", "b"]


def test_every_awkward_pair_is_one_line_on_each_side(cli, awkward_pairs):
    rows = [row | {"src_lang": "eng", "tgt_lang": "zul", "split": None} for row in awkward_pairs]
    cli.ok("convert", cli.write("in.jsonl", rows), "-o", "pairs.moses")
    assert [len(text.splitlines()) for text in outputs().values()] == [len(rows)] * 2


def test_an_earlier_output_is_refused_and_overwrite_leaves_none_of_it(cli):
    cli.ok("convert", cli.write("old.jsonl", [PAIR | {"split": "test"}]), "-o", "pairs.moses")
    cli.write("pairs.zip", "not ours")
    new = cli.write("new.jsonl", [PAIR])
    assert "pairs.test.eng already exists" in cli.refused("convert", new, "-o", "pairs.moses")
    cli.ok("convert", new, "-o", "pairs.moses", "--overwrite")
    assert sorted(outputs()) == ["pairs.eng", "pairs.zip", "pairs.zul"]


def test_an_input_is_never_replaced(cli):
    inputs = (cli.write("pairs.eng", "Hello\n"), cli.write("pairs.zul", "Sawubona\n"))
    options = ("--by", "line", "--src-lang", "eng", "--tgt-lang", "zul", "--overwrite")
    assert "holds an input" in cli.refused("align", *inputs, *options, "-o", "pairs.moses")


def test_documents_are_refused(cli):
    assert "holds pairs" in cli.refused("convert", cli.write("a.txt", "moja"), "-o", "pairs.moses")
