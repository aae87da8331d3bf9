"""Loading an ICP file and the settings, and the errors that name a mistake in either."""

from pathlib import Path

import pytest

from leadfleet.config.icp_file import example, example_text, load_icp
from leadfleet.config.settings import load_settings
from leadfleet.errors import BadInput

CRITERION = '[[criteria]]\nid = "a"\nquestion = "Is it?"\n'
FIELD = '[[fields]]\nid = "b"\nquestion = "What?"\n'


def test_an_icp_saved_on_windows_is_the_same_icp():
    Path("icp.toml").write_text(example_text(), encoding="utf-8-sig", newline="\r\n")

    assert load_icp(Path("icp.toml")).version == example().version


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("name = “Mine”", "line 1.*straight double quotes"),
        ('name = "Mine"', r"add a \[\[criteria\]\] section"),
        (CRITERION + 'lookat = ["x"]', "criterion 1, lookat: unknown key; use look_at"),
        (CRITERION + 'look_at = "x"', "look_at: write a list"),
        (CRITERION + 'kind = "bonus"', "'must', 'disqualifier', 'nice' or 'member'"),
        (CRITERION + 'kind = "nice"', "add a must-have"),
        (CRITERION + 'weight = "2"', "criterion 1, weight: write a number"),
        (CRITERION + "weight = -1", "weight: .* greater than or equal to 0"),
        (CRITERION + "weight = nan", "weight"),
        (CRITERION + "weight = 0", "every weight is 0"),
        (CRITERION + 'context = "We sell"', "context: move it to the top"),
        (CRITERION + FIELD + 'type = "price"', "field 1, type: .*'text', 'number', 'choice', "),
        (CRITERION + FIELD + 'type = "choice"', "field 1: add its choices"),
        (CRITERION + FIELD + 'choices = ["x"]', 'field 1: .* type = "choice"'),
        (CRITERION + FIELD + 'choice = ["x"]', "field 1, choice: unknown key; use choices"),
        (CRITERION + FIELD.replace('"b"', '"a"'), "lf_a would appear twice"),
        (CRITERION + FIELD.replace("[[fields]]", "[fields]"), r"headed \[\[fields\]\]"),
        ('fields = ["country"]\n' + CRITERION, r"headed \[\[fields\]\]"),
        (CRITERION + FIELD.replace("fields", "field"), "field: unknown key; use fields"),
        (CRITERION * 2, 'id = "a": the column lf_a would appear twice'),
        (CRITERION.replace('"a"', '"status"'), "lf_status would appear twice"),
        (CRITERION.replace('"a"', '"B2B SaaS"'), "lower-case letters"),
    ],
)
def test_a_mistake_in_an_icp_is_named_with_its_fix(text, says):
    Path("icp.toml").write_text(text)

    with pytest.raises(BadInput, match=says):
        load_icp(Path("icp.toml"))


def test_the_environment_wins_over_dot_env(monkeypatch):
    Path(".env").write_text(
        "ANTHROPIC_API_KEY=from-file\nLEADFLEET_MAX_PAGES=2\nLEADFLEET_MAX_STEPS=2\nOTHER=1"
    )
    monkeypatch.setenv("LEADFLEET_MAX_STEPS", "3")
    settings = load_settings()

    assert (settings.api_key(), settings.max_pages, settings.max_steps) == ("from-file", 2, 3)


def test_printed_settings_hide_the_key():
    Path(".env").write_text("ANTHROPIC_API_KEY=from-file")

    assert "from-file" not in repr(load_settings())


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("LEADFLEET_MAX_STEPS", "0"),
        ("LEADFLEET_HOST_GAP_S", "soon"),
        ("LEADFLEET_LEASE_S", "inf"),
        ("LEADFLEET_REDIS_URL", "redis://:hunter2/x@host"),
        ("LEADFLEET_PROXY", "user:hunter2@host"),
        ("LEADFLEET_CONTACT", "me\r\nX-Injected: hunter2"),
        ("LEADFLEET_CA_BUNDLE", "missing.pem"),
        ("LEADFLEET_PRICE_INPUT", "1"),
        ("ANTHROPIC_API_KEY", "hunter2…"),
    ],
)
def test_a_bad_setting_is_named_and_its_value_is_not(monkeypatch, name, value):
    monkeypatch.setenv(name, value)

    with pytest.raises(BadInput, match=name) as raised:
        load_settings()
    assert "hunter2" not in str(raised.value)
