"""When two ICPs are the same one."""

from pathlib import Path

import pytest

from leadfleet.config.icp_file import parse_icp
from leadfleet.findings.identity import KnownIcp, file_key, identify, is_a_version_of

HERE, ELSEWHERE = Path("/lists/icp.toml"), Path("/other/icp.toml")
BAKERY, SOFTWARE, IN_WALES = "Is it a bakery?", "Does it sell software?", "Is it in Wales?"


def icp(*questions, name="", context=""):
    criteria = (f'[[criteria]]\nid = "q{n}"\nquestion = "{q}"' for n, q in enumerate(questions))
    heading = f'name = "{name or "My ICP"}"\ncontext = "{context}"'
    return parse_icp("\n".join((heading, *criteria)))


OVENS = icp(BAKERY, IN_WALES, name="Ovens")
KNOWN = [KnownIcp("ovens", OVENS, {OVENS.fingerprint}, {file_key(HERE): OVENS})]


@pytest.mark.parametrize(
    ("other", "path", "chosen", "is_the_same"),
    [
        (OVENS, ELSEWHERE, "", True),
        (icp(IN_WALES, BAKERY, name="ovens"), None, "", True),
        (icp(BAKERY, name="Ovens"), HERE, "", True),
        (icp(BAKERY, name="Ovens"), None, "ovens", True),
        (icp(BAKERY, name="Ovens"), ELSEWHERE, "", False),
        (icp(SOFTWARE, name="Ovens"), HERE, "", False),
        (icp(SOFTWARE, IN_WALES, name="Payroll"), HERE, "", False),
        (icp(SOFTWARE, name="Ovens"), None, "ovens", False),
        (icp(BAKERY, IN_WALES, name="Flour"), ELSEWHERE, "", False),
        (icp(BAKERY, IN_WALES, name="Ovens", context="We sell flour."), None, "", False),
    ],
    ids=[
        "a copy of the file",
        "the same questions in another order",
        "the file, edited",
        "chosen on the page, and edited",
        "a similar file",
        "the file, rewritten",
        "the file, under another name",
        "chosen on the page, and rewritten",
        "another name",
        "another context",
    ],
)
def test_a_new_run_has_a_known_icp_only_by_these_rules(other, path, chosen, is_the_same):
    assert (identify(other, path, KNOWN, chosen) == "ovens") == is_the_same


@pytest.mark.parametrize(
    ("earlier", "later", "path", "is_a_version"),
    [
        (OVENS, icp(SOFTWARE, name="Payroll"), HERE, True),
        (OVENS, icp(SOFTWARE, IN_WALES, name="Payroll"), ELSEWHERE, True),
        (OVENS, icp(SOFTWARE, name="Ovens"), ELSEWHERE, True),
        (OVENS, icp(SOFTWARE, name="Payroll"), ELSEWHERE, False),
        (OVENS, icp(SOFTWARE, name="Payroll"), None, False),
        (icp(BAKERY), icp(SOFTWARE), ELSEWHERE, False),
        (icp(BAKERY), icp(SOFTWARE), None, True),
    ],
)
def test_another_products_icp_is_no_version_of_a_runs(earlier, later, path, is_a_version):
    assert is_a_version_of(later, path, earlier, HERE) == is_a_version


IN_THE_UK = '[[criteria]]\nid = "uk"\ncolumn = "Country"\none_of = ["UK"]\n'
ON_SHOPIFY = '[[criteria]]\nid = "shop"\nuses = ["Shopify"]\n'


def product(name, rule, question=""):
    asked = f'[[criteria]]\nid = "q"\nquestion = "{question}"' if question else ""
    return parse_icp(f'name = "{name}"\n{rule}{asked}')


@pytest.mark.parametrize("rule", [IN_THE_UK, ON_SHOPIFY])
@pytest.mark.parametrize(("question", "is_a_version"), [(SOFTWARE, False), ("", True)])
def test_a_shared_rule_counts_only_if_the_model_is_asked_nothing(rule, question, is_a_version):
    earlier, later = product("Ovens", rule, BAKERY), product("Payroll", rule, question)

    assert is_a_version_of(later, ELSEWHERE, earlier, HERE) == is_a_version
