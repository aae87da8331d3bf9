"""Lower layers give advice as facts, and each front end words it."""

import ast
import pickle
import re
from pathlib import Path
from string import Formatter
from typing import get_args

import pytest
from typer.main import get_command

import leadfleet
from leadfleet.app.runs.budgets import BudgetTooSmall
from leadfleet.cli import app
from leadfleet.cli.faults import for_terminal
from leadfleet.client import Unfinished
from leadfleet.errors import (
    Advice,
    BadInput,
    ForOperator,
    GiveOption,
    Repeat,
    RunCommand,
    as_flag,
    for_programs,
)
from leadfleet.lists.columns.website_column import UnclearColumn
from leadfleet.web import words

PACKAGE = Path(leadfleet.__file__).parent
# These word messages for their own readers.
NOT_LOWER_LAYERS = {"cli", "client", "web", "errors.py"}
HELP_KEYWORDS = {"help", "http_help", "description"}

COMMANDS = get_command(app).commands
FLAGS = {
    flag
    for command in COMMANDS.values()
    for parameter in command.params
    for flag in (*parameter.opts, *parameter.secondary_opts)
    if flag.startswith("--")
}

# Each row has the advice, and then its wording on the command line, in Python and on the page.
WORDINGS = [
    (
        GiveOption("Give another {}.", "name"),
        "Give another --name.",
        "Give another `name`.",
        "Give the run another name.",
    ),
    (
        GiveOption("Give {} one of {ids}.", "id_column", ids="{a}"),
        "Give --id-column one of {a}.",
        "Give `id_column` one of {a}.",
        "",
    ),
    (
        GiveOption("Wait, or give {}.", "name", otherwise="Wait."),
        "Wait, or give --name.",
        "Wait, or give `name`.",
        "Wait.",
    ),
    (
        GiveOption("Give {}.", "no_batch"),
        "Give --no-batch.",
        "Give `batch=False`.",
        "Start it without choosing half price.",
    ),
    (
        RunCommand("Use {}.", "export", option="out", argument="a b"),
        "Use `leadfleet export --out 'a b'`.",
        "Use `leadfleet export --out 'a b'`.",
        "The results are safe, and you can download them.",
    ),
    (RunCommand("Use {}.", "init"), "Use `leadfleet init`.", "Use `leadfleet init`.", ""),
    (
        Repeat(),
        "The same command goes on from here.",
        "The same call goes on from here.",
        "Nothing that was done is lost.",
    ),
    (ForOperator("Check the path."), "Check the path.", "Check the path.", ""),
]


def lower_layer_nodes():
    """Yield each node of the lower layers' code with its place, but for docstrings and help."""
    for path in sorted(PACKAGE.rglob("*.py")):
        name = path.relative_to(PACKAGE)
        if name.parts[0] in NOT_LOWER_LAYERS:
            continue
        waiting = [ast.parse(path.read_text())]
        while waiting:
            node = waiting.pop()
            is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
            is_help = isinstance(node, ast.keyword) and node.arg in HELP_KEYWORDS
            if not (is_docstring or is_help):
                yield f"{name}:{getattr(node, 'lineno', 0)}", node
                waiting.extend(ast.iter_child_nodes(node))


def calls_of(kind):
    calls = [
        (place, node)
        for place, node in lower_layer_nodes()
        if isinstance(node, ast.Call) and getattr(node.func, "id", "") == kind.__name__
    ]
    assert calls
    return calls


def front_end_terms(text):
    """Return the flags, commands and keywords that a text names."""
    flags = [flag for flag in re.findall(r"--[a-z-]+", text) if flag in FLAGS]
    quoted = re.findall(r"`(\w+)[` ]", text)
    return flags + [w for w in quoted if w == "leadfleet" or w in COMMANDS or as_flag(w) in FLAGS]


@pytest.mark.parametrize(("advice", "terminal", "python", "page"), WORDINGS)
def test_each_front_end_words_advice_in_its_own_way(advice, terminal, python, page):
    error = BadInput("It failed.", advice)

    assert for_terminal(error.message) == f"It failed. {terminal}"
    assert str(error) == f"It failed. {python}"
    assert words.for_page(error.message) == f"It failed. {page}".strip()


def test_every_kind_of_advice_has_its_wordings_checked():
    assert {type(row[0]) for row in WORDINGS} == set(get_args(Advice))


@pytest.mark.parametrize("word", [for_terminal, for_programs, words.for_page])
def test_a_cause_is_never_rewritten(word):
    cause = "The column `name` is in my.env list. Check the path; {} stays."

    assert word((cause,)) == cause


def test_the_page_is_not_blank_when_all_of_a_message_is_left_out():
    assert words.for_page((GiveOption("Leave out {}.", "slim"),))


def test_no_lower_layer_names_a_flag_a_command_or_a_keyword():
    found = {
        place: terms
        for place, node in lower_layer_nodes()
        if isinstance(node, ast.Constant) and (terms := front_end_terms(str(node.value)))
    }

    assert found == {}


def test_advice_names_only_options_that_exist():
    for place, call in calls_of(GiveOption):
        options = [arg.value for arg in call.args[1:] if isinstance(arg, ast.Constant)]
        assert set(map(as_flag, options)) <= FLAGS, place


def test_advice_names_only_commands_that_exist():
    for place, call in calls_of(RunCommand):
        assert call.args[1].value in COMMANDS, place


def test_the_page_words_only_options_and_commands_that_exist():
    assert set(map(as_flag, words._FOR_OPTIONS)) <= FLAGS
    assert set(words._FOR_COMMANDS) <= set(COMMANDS)


def test_every_template_is_a_literal_that_its_arguments_fill():
    """A user's text in an f-string could hold braces, which would be read as placeholders."""
    for place, call in calls_of(GiveOption) + calls_of(RunCommand):
        template, *names = call.args
        assert isinstance(template, ast.Constant), place
        fields = [field for _, field, _, _ in Formatter().parse(template.value)]
        assert fields.count("") == (len(names) if call.func.id == "GiveOption" else 1), place
        assert set(filter(None, fields)) <= {keyword.arg for keyword in call.keywords}, place


@pytest.mark.parametrize(
    "error",
    [
        BadInput("It failed.", *(row[0] for row in WORDINGS)),
        BudgetTooSmall(20_000),
        UnclearColumn("It has two.", header=["a", "b"]),
        Unfinished("It stopped.", None, [{"a": 1}]),
    ],
)
def test_an_error_survives_pickling(error):
    copy = pickle.loads(pickle.dumps(error))

    assert (type(copy), str(copy)) == (type(error), str(error))
    assert vars(copy) | {"message": None} == vars(error) | {"message": None}
