"""Which of a company's rows the page's table shows."""

from leadfleet.app.results.list_view import whole_listing
from tests.results.test_call_sheet import CONTACTS, SENIOR
from tests.rig import ACME
from tests.worker.test_contact_fields import ICP


def test_the_table_shows_the_cells_of_the_row_that_passed(rig):
    rig.enqueue(text=CONTACTS, icp=ICP + SENIOR)

    assert whole_listing(rig.run.at()).cells[ACME] == ("VP Finance",)
