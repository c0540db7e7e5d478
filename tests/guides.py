"""A guide as a reader follows it: files to save, commands to run, and output to expect."""

import re
import shlex
import subprocess
from pathlib import Path

DOCS = Path(__file__).parents[1] / "docs"

_BLOCK = re.compile(r"(?:Save\sthis\sas\s`([^`]+)`[^`]*?)?```(\w+)\n(.*?)```", re.DOTALL)


def follow(guide, run):
    """Follow it in the current folder. `run(*arguments)` runs svmopt, and returns its output."""
    printed = ""
    for file, language, text in _BLOCK.findall(
        (DOCS / "guides" / f"{guide}.md").read_text("utf-8")
    ):
        if file:
            Path(file).write_text(text, "utf-8")
        elif language == "output":
            assert set(text.splitlines()) <= set(printed.splitlines()), printed
        else:
            assert language == "sh", f"Nothing runs this block:\n{text}"
            printed = "".join(_command(line, run) for line in text.splitlines())


def _command(line, run):
    program, *arguments = shlex.split(line, comments=True)
    if program != "svmopt":
        return subprocess.check_output(line, shell=True, text=True)
    if ">" not in arguments:
        return run(*arguments)
    Path(arguments[-1]).write_text(run(*arguments[:-2]), "utf-8")
    return ""
