"""A call leaves the caller's garbage collector as it found it."""

import gc

import pytest

from leadfleet.client.garbage import rare_collections


@pytest.fixture(autouse=True)
def _usual_threshold():
    before = gc.get_threshold()
    yield
    gc.set_threshold(*before)


@pytest.mark.parametrize(("own", "meanwhile"), [(700, 50_000), (0, 0), (90_000, 90_000)])
def test_only_a_low_threshold_is_raised_and_an_error_puts_it_back(own, meanwhile):
    gc.set_threshold(own)
    with pytest.raises(KeyError), rare_collections():
        raise KeyError(seen := gc.get_threshold()[0])

    assert (seen, gc.get_threshold()[0]) == (meanwhile, own)


def test_calls_that_overlap_put_the_threshold_back_though_the_first_ends_first():
    gc.set_threshold(700)
    calls = [rare_collections(), rare_collections()]
    for call in calls:
        call.__enter__()
    for call in calls:
        call.__exit__(None, None, None)

    assert gc.get_threshold()[0] == 700
