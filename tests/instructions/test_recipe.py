import re


def test_inkuba_instruct_builds_each_task_for_each_language_that_has_data(cli, data):
    summary = cli.ok("run", "inkuba-instruct", "--set", f"data={data}")
    table = summary["tables"]["instructions: Instructions by language"]
    languages = ("hau", "swa", "xho", "yor", "zul")
    lacking = {(row["task"], lang) for row in table for lang in languages if not row[lang]}
    assert len(table) == 7
    assert lacking == {("qa", "xho"), ("sentiment", "xho"), ("sentiment", "zul")}

    rows, splits = cli.records("inkuba-instruct/instructions"), {}
    assert len({row["id"] for row in rows}) == len(rows)
    for row in rows:
        assert not re.search("[{}]", row["instruction"])
        assert splits.setdefault(row["inputs"], row["split"] or "train") == (
            row["split"] or "train"
        )
    tags = {row["id"]: row["tags"] for row in cli.records("inkuba-instruct/ner-zul")}
    built = [row for row in rows if (row["task"], row["lang"]) == ("ner", "zul")]
    assert len(built) > 8000 and all(r["targets"].split() == tags[r["parent_id"]] for r in built)
