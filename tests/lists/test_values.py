"""Lists in JSON and JSON Lines, and leads that a program gives as values."""

import io
import json
from datetime import UTC, date, datetime

import pandas as pd
import pytest

from leadfleet.client.arguments import values_of
from leadfleet.errors import BadInput
from leadfleet.ledger.runs.stored_list import unpack_rows
from leadfleet.lists.lead_list import read_list

LEADS = [
    {"name": "Total Müller", "website": "https://a.example", "staff": 12},
    {"website": "b.example", "name": "Two\u2028lines", "staff": None},
    {"name": "Total: 2"},
]
LINES = "\n".join(json.dumps(lead, ensure_ascii=False) for lead in LEADS)


def cells(leads):
    return [list(row.cells) for chunk in leads.chunks for row in unpack_rows(chunk)]


@pytest.mark.parametrize(
    "content",
    [
        json.dumps(LEADS).encode(),
        json.dumps(LEADS, indent=2, ensure_ascii=False).encode("utf-8-sig"),
        json.dumps(LEADS).encode("utf-16"),
        json.dumps({"total": 3, "errors": [], "results": LEADS}, indent=1).encode(),
        LINES.encode(),
        (LINES.replace("\n", "\r\n\r\n") + "\n").encode("utf-8-sig"),
    ],
)
def test_json_in_any_usual_shape_is_one_list(content):
    leads = read_list(io.BytesIO(content))

    assert (leads.header, leads.column) == (["name", "website", "staff"], "website")
    assert cells(leads) == [
        ["Total Müller", "https://a.example", 12],
        ["Two\u2028lines", "b.example", ""],
        ["Total: 2", "", ""],
    ]


@pytest.mark.parametrize(
    "content",
    [
        '["a.example"]',
        '{"website": "a.example", "tags": ["x"]}',
        '[{"id": 1, "properties": {"domain": "a.example"}}]',
        '[{"website": "a.example", "note": "\\ud800"}]',
        "[Company],Website\nA,a.example",
    ],
)
def test_the_website_is_found(content):
    assert list(read_list(io.BytesIO(content.encode())).domains) == ["a.example"]


@pytest.mark.parametrize(
    ("content", "says"),
    [
        ('{"website": "a.example"}\n{"website": \n', "not valid JSON: .* line 2"),
        ('[{"website": "a.example"}', "not valid JSON"),
        ('["a.example", 5]', "5 as lead 2"),
        ("[]", "is empty"),
        ('{"won": ["a.example"], "lost": ["b.example"]}', "several arrays"),
        ('["a", ' + "[" * 100_000, "nested too deeply"),
    ],
    ids=range(6),
)
def test_json_that_cannot_be_read_for_sure_is_refused(content, says):
    with pytest.raises(BadInput, match=says):
        read_list(io.BytesIO(content.encode()))


def test_a_data_frames_blanks_and_types_become_cells():
    frame = pd.DataFrame(
        {
            "Website": ["a.example", None],
            "Staff": pd.array([12, None], dtype="Int64"),
            "Share": [0.5, float("nan")],
            "Seen": pd.to_datetime([datetime(2026, 3, 1, tzinfo=UTC), None]),
            "Since": [date(2020, 1, 2), None],
        }
    )

    assert cells(read_list(values_of(frame))) == [
        ["a.example", 12, 0.5, "2026-03-01T00:00:00+00:00", date(2020, 1, 2)],
        [""] * 5,
    ]


@pytest.mark.parametrize(
    "text",
    [
        '{"url": "https://api.crm.example/v1/companies", "data": [{"website": "a.example"}]}',
        '{"company": {"website": "a.example"}, "contacts": [{"email": "x@b.example"}]}',
        '{"data": {"companies": [{"website": "a.example"}]}}',
        '{\n "website": "a.example"\n}\n{\n "website": "a.example"\n}',
    ],
)
def test_the_leads_are_told_from_what_wraps_them(tmp_path, text):
    (path := tmp_path / "leads.json").write_text(text)

    assert list(read_list(path).domains) == ["a.example"]
