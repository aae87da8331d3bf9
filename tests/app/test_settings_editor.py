"""Saved settings are checked first, lose to the environment, and go to one address only."""

import stat
from pathlib import Path

import pytest

from leadfleet.app.runtime.settings_editor import InvalidSetting, ReadOnly, SettingsEditor
from leadfleet.config import saved_settings
from leadfleet.config.home import mark_as_demo
from leadfleet.config.icp_file import example
from leadfleet.config.settings import Settings, load_settings
from leadfleet.config.version import freeze
from leadfleet.errors import BadInput, Conflict, Fault
from leadfleet.sandbox.messages import error
from leadfleet.sandbox.standin import KEY, StandIn
from tests.standins.org import Org
from tests.standins.portal import Portal

HOME = Path("home")
SONNET = "claude-sonnet-5-6"


@pytest.fixture
def api(monkeypatch):
    with StandIn(0) as api:
        monkeypatch.setenv("ANTHROPIC_BASE_URL", api.url)
        yield api


@pytest.fixture
def org():
    with Org() as org:
        yield org


def editor():
    return SettingsEditor(load_settings(), on_change=lambda _: None)


def save_salesforce(url, secret=Org.CLIENT_SECRET):
    entered = {"url": url, "client_id": Org.CLIENT_ID, "client_secret": secret}
    editor().save("salesforce", {f"salesforce_{name}": text for name, text in entered.items()})


def test_a_key_is_tried_once_and_then_used_by_every_command(api):
    editor().save("anthropic", {"anthropic_api_key": f" {KEY}\n"})

    assert (load_settings().api_key(), len(api.calls)) == (KEY, 1)


def test_only_the_user_can_read_the_file_and_no_draft_is_left(api):
    editor().save("anthropic", {"anthropic_api_key": KEY})

    (path,) = HOME.iterdir()
    assert stat.S_IMODE(path.stat().st_mode) == 0o600


@pytest.mark.parametrize(
    ("entered", "says"),
    [
        ({"anthropic_api_key": "wrong"}, "refused the key"),
        ({"anthropic_api_key": "curly’"}, "Copy it again"),
        ({"anthropic_workspace_id": "two words"}, "Copy it again"),
        ({"model": "no-such-model"}, "No price is known"),
    ],
)
def test_what_fails_the_check_replaces_nothing(api, entered, says):
    editor().save("anthropic", {"anthropic_api_key": KEY})
    before = saved_settings.read(HOME)

    with pytest.raises(BadInput, match=says):
        editor().save("anthropic", entered)
    assert saved_settings.read(HOME) == before


def test_a_key_with_no_credit_is_not_saved(api):
    api.always = error(400, "Your credit balance is too low")

    with pytest.raises(Fault, match="no credit"):
        editor().save("anthropic", {"anthropic_api_key": KEY})
    assert not load_settings().has_api_key


def test_an_empty_box_keeps_the_saved_key(api):
    editor().save("anthropic", {"anthropic_api_key": KEY})
    editor().save("anthropic", {"anthropic_api_key": "", "model": SONNET})

    assert (load_settings().api_key(), load_settings().model) == (KEY, SONNET)


def test_a_saved_model_is_for_new_runs_only(api):
    earlier = freeze(example(), Settings())
    editor().save("anthropic", {"anthropic_api_key": KEY, "model": SONNET})

    assert freeze(example(), load_settings()).model == SONNET
    assert freeze(example(), load_settings(), earlier).id == earlier.id


@pytest.mark.parametrize("variable", ["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"])
def test_the_environment_wins(api, variable):
    editor().save("anthropic", {"anthropic_api_key": KEY, "model": SONNET})
    Path(".env").write_text(f"{variable}=theirs\nLEADFLEET_MODEL=claude-opus-5-6")

    assert (load_settings().api_key(), load_settings().model) == ("theirs", "claude-opus-5-6")
    assert editor().describe()["anthropic"].secret_variable == variable


def test_a_saved_key_is_not_used_at_another_address(api, monkeypatch):
    editor().save("anthropic", {"anthropic_api_key": KEY})
    with StandIn(0) as other:
        monkeypatch.setenv("ANTHROPIC_BASE_URL", other.url)

        assert not load_settings().has_api_key
        with pytest.raises(InvalidSetting, match="the address has changed"):
            editor().save("anthropic", {"model": SONNET})


def test_saving_a_model_does_not_move_the_saved_key_to_a_gateway(api, monkeypatch):
    editor().save("anthropic", {"anthropic_api_key": KEY})
    with StandIn(0) as gateway:
        monkeypatch.setenv("ANTHROPIC_BASE_URL", gateway.url)
        monkeypatch.setenv("ANTHROPIC_AUTH_TOKEN", KEY)
        editor().save("anthropic", {"model": SONNET})
    monkeypatch.delenv("ANTHROPIC_AUTH_TOKEN")

    assert not load_settings().has_api_key


def test_a_crm_is_signed_in_to_before_its_token_is_saved(monkeypatch):
    with Portal() as portal:
        monkeypatch.setenv("LEADFLEET_HUBSPOT_URL", portal.url)
        with pytest.raises(BadInput, match="refused the token"):
            editor().save("hubspot", {"hubspot_token": "wrong"})
        editor().save("hubspot", {"hubspot_token": portal.TOKEN})

    assert load_settings().hubspot_token.get_secret_value() == portal.TOKEN


def test_a_new_crm_address_needs_the_secret_again(org):
    save_salesforce(org.url)

    with Org() as other, pytest.raises(InvalidSetting, match="the address has changed"):
        save_salesforce(other.url, secret="")
    assert load_settings().salesforce_url == org.url


def test_an_entered_address_never_gets_the_environments_secret(org, monkeypatch):
    save_salesforce(org.url)
    monkeypatch.setenv("LEADFLEET_SALESFORCE_CLIENT_SECRET", Org.CLIENT_SECRET)

    with pytest.raises(BadInput, match="not connected"):
        save_salesforce(org.url, secret="")
    assert load_settings().salesforce_url is None


def test_a_crm_address_without_its_scheme_is_refused():
    with pytest.raises(InvalidSetting, match="https://"):
        save_salesforce("127.0.0.1")


def test_removing_one_service_leaves_the_others(api, org):
    editor().save("anthropic", {"anthropic_api_key": KEY})
    save_salesforce(org.url)
    editor().remove("anthropic")

    assert KEY not in saved_settings.path_in(HOME).read_text()
    assert [state.is_connected for state in editor().describe().values()] == [False, False, True]


@pytest.mark.parametrize(
    ("given", "why"),
    [
        ({"redis_url": "unix:///not-opened"}, ReadOnly.SHARED_FLEET),
        ({"review_password": "for the team"}, ReadOnly.SHARED_PAGE),
        ({"home": Path("demo")}, ReadOnly.DEMO_FOLDER),
    ],
)
def test_nothing_is_saved_where_it_would_not_be_this_users_real_work(api, given, why):
    mark_as_demo(Path("demo"))
    refusing = SettingsEditor(load_settings(**given), on_change=lambda _: None)

    assert refusing.read_only is why
    with pytest.raises(Conflict):
        refusing.save("anthropic", {"anthropic_api_key": KEY})


@pytest.mark.parametrize("text", ['{"hubspot_token": "s3cret', '{"hubspot_token": "s3cret’"}'])
def test_a_damaged_file_is_named_and_not_quoted(text):
    HOME.mkdir()
    saved_settings.path_in(HOME).write_text(text, encoding="utf-8")

    with pytest.raises(BadInput, match=r"settings\.json cannot be read") as refusal:
        load_settings()
    assert "s3cret" not in str(refusal.value)
