"""Each option is declared on `Submission`, and reaches it from the front ends that offer it."""

import inspect
import subprocess
import sys
from datetime import timedelta
from decimal import Decimal
from pathlib import Path
from typing import get_args

import pytest
from pydantic import ValidationError

import leadfleet
from leadfleet.cli import app
from leadfleet.client.arguments import QualifyOptions, SubmitOptions, submission_fields
from leadfleet.config.option import FrontEnd
from leadfleet.config.submission import Submission, options_of
from leadfleet.web.api.schemas import NewRun


class Stopped(Exception):
    """Ends a command once it has made its submission."""


@pytest.fixture
def submitted_by(monkeypatch):
    def stop(*arguments, **keywords):
        raise Stopped(Submission(*arguments, **keywords))

    def give(*arguments):
        with pytest.raises(Stopped) as stopped:
            app(list(arguments))
        return stopped.value.args[0]

    monkeypatch.setattr("leadfleet.cli.invocation.Submission", stop)
    return give


@pytest.mark.parametrize("command", ["run", "enqueue"])
@pytest.mark.parametrize(
    ("flags", "attribute", "value"),
    [
        ("--column a --column 2", "columns", ["a", "2"]),
        ("--name q1", "name", "q1"),
        ("--budget $2.50", "budget", Decimal("2.50")),
        ("--sample 3", "sample", 3),
        ("--max-age 12h", "max_age", timedelta(hours=12)),
        ("", "batch", None),
        ("--batch", "batch", True),
        ("--no-batch", "batch", False),
        ("--keep-icp page", "keep_icp", "page"),
        ("--fresh", "fresh", True),
        ("--no-suppress", "no_suppress", True),
        ("--take-overrides", "take_overrides", True),
    ],
)
def test_a_flag_reaches_the_submission(submitted_by, command, flags, attribute, value):
    assert getattr(submitted_by(command, "leads.csv", *flags.split()), attribute) == value


@pytest.mark.parametrize("name", ["icp", "out", "suppress"])
def test_a_path_on_the_command_line_is_made_absolute(submitted_by, name):
    asked = submitted_by("run", "leads.csv", f"--{name}", "file")

    assert getattr(asked, name) == Path("file").resolve()


def test_standard_output_is_not_taken_for_a_file(submitted_by):
    assert submitted_by("run", "leads.csv", "--out", "-").out is None


def test_the_declarations_load_nothing_that_would_slow_the_help():
    code = "import leadfleet.config.submission, sys; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()

    assert not {"pydantic", "leadfleet.ledger", "anthropic"} & set(loaded)


@pytest.mark.parametrize(
    ("keywords", "fields"),
    [
        ({"column": 2}, {"columns": ["2"]}),
        ({"name": 2025}, {"name": "2025"}),
        ({"budget": 0.1}, {"budget": Decimal("0.1")}),
        ({"max_age": 2}, {"max_age": timedelta(days=2)}),
        ({"suppress": "~/a.csv"}, {"suppress": (Path.home() / "a.csv").resolve()}),
        ({"suppress": False}, {"no_suppress": True}),
        ({"batch": False}, {"batch": False}),
    ],
)
def test_a_python_keyword_is_converted(keywords, fields):
    assert submission_fields(keywords) == fields


@pytest.mark.parametrize("name", ["budjet", "out", "sample", "retry_failed"])
def test_qualify_refuses_a_keyword_that_it_does_not_offer(name):
    with pytest.raises(TypeError, match=rf"qualify\(\) got an unexpected keyword .* '{name}'"):
        leadfleet.qualify([], **{name: 1})


def test_submit_refuses_a_keyword_that_it_does_not_offer(own_ledger):
    with leadfleet.Client() as client, pytest.raises(TypeError, match="'columns'"):
        client.submit([], columns=["a"])


@pytest.mark.parametrize("function", [leadfleet.qualify, leadfleet.Client.submit])
def test_a_signature_shows_each_keyword_with_its_type_and_default(function):
    assert "fresh: bool = False" in str(inspect.signature(function))


@pytest.mark.parametrize(
    ("hints", "front_end"), [(QualifyOptions, FrontEnd.QUALIFY), (SubmitOptions, FrontEnd.SUBMIT)]
)
def test_type_checkers_are_told_of_every_python_keyword(hints, front_end):
    assert set(hints.__annotations__) == set(options_of(front_end)), f"update {hints.__name__}"


def test_http_keys_are_converted():
    body = NewRun(name="q1", column="site", budget="2.5", sample=3, take_overrides=True)

    assert Submission(None, **body.submission_fields()) == Submission(
        None, name="q1", columns=["site"], budget=Decimal("2.5"), sample=3, take_overrides=True
    )


@pytest.mark.parametrize(
    "keys", [{"sample": 0}, {"budget": -1}, {"budget": 10**8}, {"icp": "x" * 200_001}]
)
def test_http_keeps_to_the_declared_limits(keys):
    with pytest.raises(ValidationError, match=next(iter(keys))):
        NewRun(name="q1", **keys)


def test_http_takes_no_path():
    for name, field in NewRun.model_fields.items():
        assert Path not in (field.annotation, *get_args(field.annotation)), name
