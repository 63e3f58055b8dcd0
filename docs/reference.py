"""Rewrite reference.md from the docstrings: python docs/reference.py"""

import inspect
import re
from dataclasses import fields, is_dataclass
from pathlib import Path

import fusiform

PAGE = Path(__file__).with_suffix(".md")
INTRODUCTION = """# Python reference

This page lists everything that `fusiform` exports, with the opening of its docstring.
Python's `help` also explains each parameter and error, and [the Python page](python.md) has
examples. `python docs/reference.py` rewrites this one.
"""


def summary(thing):
    opening = re.split(r"\n\n\w+\n-{3,}\n", inspect.getdoc(thing))[0]
    return " ".join(opening.split())


def call(name, function):
    """Its parameters' names and defaults."""
    signature = inspect.signature(function)
    parameters = [
        own.replace(annotation=own.empty)
        for own in signature.parameters.values()
        if own.name != "self"
    ]
    return f"`{name}{inspect.Signature(parameters)}`"


def class_lines(name, kind):
    yield from (f"### {name}", "", summary(kind), "")
    if is_dataclass(kind):
        names = (f"`{own.name}`" for own in fields(kind) if not own.name.startswith("_"))
        yield from (f"Its fields are {', '.join(names)}.", "")
    members = {
        member: getattr(kind, member)
        for base in reversed(kind.__mro__)
        if base.__module__.startswith("fusiform")
        for member, value in vars(base).items()
        if not member.startswith("_") and hasattr(value, "__get__")
    }
    for member, value in members.items():
        yield f"- {call(member, value) if callable(value) else f'`{member}`'}: {summary(value)}"
    yield from [""] if members else []


def page():
    exported = {name: getattr(fusiform, name) for name in sorted(fusiform.__all__, key=str.lower)}
    lines = [INTRODUCTION, "## Functions", ""]
    for name, own in exported.items():
        if inspect.isfunction(own):
            lines.append(f"- {call(name, own)}: {summary(own)}")
    lines += ["", "## Classes", ""]
    for name, own in exported.items():
        if inspect.isclass(own):
            lines += class_lines(name, own)
    return "\n".join(lines)


if __name__ == "__main__":
    PAGE.write_text(page())
