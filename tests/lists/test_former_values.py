"""A cell that says what a company used to be."""

from tests.lists.test_cells import verdicts


def test_a_former_customer_is_not_taken_for_a_customer_in_other_languages():
    cells = ["Client", "Ancien client", "顧客", "元顧客"]
    assert verdicts("Statut", cells, contains=["Client", "顧客"]) == "y n y ?"
