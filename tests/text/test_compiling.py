import subprocess
import sys

HEADER = "from afrocorpus.text.compiling import kernel\n"


def test_a_cached_kernel_follows_a_change_in_one_that_it_imports(tmp_path):
    def run(value):
        inner = f"{HEADER}@kernel\ndef inner():\n    return {value}\n"
        (tmp_path / "inner.py").write_text(inner, encoding="utf-8")
        code = "from outer import outer; print(outer(), len(outer.stats.cache_hits))"
        command = [sys.executable, "-B", "-c", code]
        return subprocess.check_output(command, cwd=tmp_path, text=True).split()

    outer = f"{HEADER}from inner import inner\n@kernel\ndef outer():\n    return inner()\n"
    (tmp_path / "outer.py").write_text(outer, encoding="utf-8")
    assert [run(1), run(1), run(22)] == [["1", "0"], ["1", "1"], ["22", "0"]]
