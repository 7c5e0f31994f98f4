import pytest


@pytest.fixture
def clean(cli):
    """Cleans texts or records, and gives the kept records, the rejected ones and the summary."""

    def run(rows, *options):
        rows = [{"text": row} if isinstance(row, str) else row for row in rows]
        cli.write("in.jsonl", rows)
        summary = cli.ok("clean", "in.jsonl", "-o", "out.jsonl", "--overwrite", *options)
        rejected = cli.records("out.rejected.jsonl") if summary["rejected"] else []
        return cli.records("out.jsonl"), rejected, summary

    return run


@pytest.fixture
def edited(clean):
    """The texts as the edits leave them, with no filter in the way."""

    def run(texts, *options):
        return [row["text"] for row in clean(texts, "--skip", "filters", *options)[0]]

    return run


@pytest.fixture
def reasons(clean):
    """Why each record is rejected, or None."""

    def run(rows, *options):
        rows = [{"text": row} if isinstance(row, str) else row for row in rows]
        rejected = clean([{"id": str(n), **row} for n, row in enumerate(rows)], *options)[1]
        found = {int(row["id"]): row["reason"] for row in rejected}
        return [found.get(number) for number in range(len(rows))]

    return run
