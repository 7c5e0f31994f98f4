import inspect
import subprocess
import sys

import pytest

import afrocorpus
from afrocorpus.commands import COMMANDS, load
from afrocorpus.errors import InputError


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["nws.txt"], "nws.txt does not exist. Did you mean news.txt?"),
        (["empty.txt"], "empty.txt holds no records."),
        (["broken.jsonl"], "broken.jsonl, line 2: this is not valid JSON"),
        (["news.txt", "--lang", "Swahilli"], "Swahili"),
        (["news.txt", "--unit", "lines"], "--unit cannot be lines. Did you mean line?"),
        (["news.txt", "--workers", "two"], "--workers must be a whole number"),
        (["news.txt", "--encoding", "klingon"], "klingon is no encoding"),
    ],
)
def test_bad_input_gets_one_message_and_changes_nothing(cli, arguments, message):
    cli.write("news.txt", "habari")
    cli.write("empty.txt", "")
    cli.write("broken.jsonl", '{"text": "a"}\n{"text": b}\n')
    error = cli.refused("convert", *arguments, "-o", "new/folder/out")
    assert message in error
    assert error.startswith("error: ")
    assert error.count("\n") == 1


def test_the_summary_adds_up(cli):
    result = cli("dedupe", cli.write("a.txt", "moja\nmoja\nmbili"), "--exact", "-o", "out")
    assert [line.split() for line in result.out.splitlines()] == [
        ["read", "3"],
        ["used", "2"],
        ["rejected:", "duplicate", "1"],
        ["written", "2"],
        ["Saved", "to", "out"],
    ]
    assert cli("convert", "a.txt", "-o", "quiet", "--quiet").out == ""


@pytest.mark.parametrize("name", COMMANDS)
def test_each_command_has_help_with_an_example_and_is_a_function(cli, name):
    shown = cli(name, "--help").out
    assert f"afrocorpus {name} " in shown.partition("Example")[2]
    function = getattr(afrocorpus, name.replace("-", "_"))
    for parameter in load(name).parameters:
        assert parameter.help.text
        assert parameter.positional or parameter.flag in shown
        assert parameter.name in inspect.signature(function).parameters


def test_a_function_checks_its_options_as_the_command_line_does(cli):
    with pytest.raises(InputError, match=r"no option treshold\. Did you mean threshold"):
        afrocorpus.dedupe("a.txt", "out", treshold=0.9)
    with pytest.raises(InputError, match="--threshold must be at most 1"):
        afrocorpus.dedupe("a.txt", "out", threshold=80)


def modules_after(*arguments):
    program = (
        "import sys; from afrocorpus.cli.app import run; "
        f"assert run({list(arguments)}) == 0; print(*sys.modules, file=sys.stderr)"
    )
    finished = subprocess.run([sys.executable, "-c", program], capture_output=True, check=True)
    return set(finished.stderr.decode().split())


def test_nothing_heavy_is_imported_before_it_is_needed(cli):
    assert not modules_after("--help") & {"numpy", "pyarrow", "numba", "torch"}
    cli.write("a.txt", "habari")
    assert not modules_after("convert", "a.txt", "-o", "out") & {"numba", "torch", "requests"}


def test_a_closed_pipe_ends_quietly(cli):
    process = cli.process("convert", cli.write("a.txt", "habari\n" * 2_000_000), "-o", "-")
    process.stdout.readline()
    process.stdout.close()
    assert process.stderr.read() == b""
    process.wait()


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("afrocorpus de", ["dedupe"]),
        ("afrocorpus dedupe --thr", ["--threshold"]),
        ("afrocorpus convert --unit p", ["paragraph"]),
        ("afrocorpus run inkuba-", ["inkuba-instruct", "inkuba-mono"]),
    ],
)
def test_a_shell_gets_completions(cli, monkeypatch, line, expected):
    monkeypatch.setenv("_AFROCORPUS_COMPLETE", "complete_bash")
    monkeypatch.setenv("COMP_WORDS", line)
    monkeypatch.setenv("COMP_CWORD", str(line.count(" ")))
    assert cli().out.split() == expected
