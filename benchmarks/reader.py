"""Our page reader and crawl4ai's Markdown, side by side on the saved pages.

python -m benchmarks.reader DATA_FOLDER PYTHON_WITH_CRAWL4AI
"""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from w3lib.encoding import html_to_unicode

from benchmarks.judging import squeezed
from benchmarks.saved import rows_of, saved_pages
from benchmarks.whole_sites import web_root
from leadfleet.records.page import ANNOTATION, TARGET
from leadfleet.worker.page.html.extract import extract

ROUNDS = 5
Reader = Callable[[str, str], tuple[str, float]]  # from HTML and URL to text and CPU seconds


class Score(NamedTuple):
    kept: int
    labelled: int
    ms_a_page: float


def ours(html: str, url: str) -> tuple[str, float]:
    started = time.process_time()
    page = extract(html, url, "").page
    seconds = time.process_time() - started
    return ANNOTATION.sub("", TARGET.sub("", "\n".join(page.lines()))), seconds


@contextmanager
def crawl4ai(python: Path) -> Iterator[Reader]:
    with (
        tempfile.TemporaryDirectory() as home,
        subprocess.Popen(
            [python, "-P", Path(__file__).with_name("crawl4ai_markdown.py")],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env=os.environ
            | {"CRAWL4_AI_BASE_DIRECTORY": home, "LITELLM_LOCAL_MODEL_COST_MAP": "True"},
        ) as process,
    ):

        def read(html: str, url: str) -> tuple[str, float]:
            print(json.dumps([html, url]), file=process.stdin, flush=True)
            markdown, seconds = json.loads(process.stdout.readline())
            # Its own marks are not held against it.
            return re.sub(r"\]\([^)]*\)|[*_\[\\#]", "", markdown), seconds

        yield read


def compare(data: Path, python: Path) -> tuple[Score, Score]:
    """Ours and crawl4ai's. They take turns at all the pages, and each page's best time counts."""
    pages = {p.file: (html_to_unicode(None, p.reply.body)[1], p.url) for p in saved_pages(data)}
    labelled = defaultdict(list)
    for fact in rows_of(data / "sites" / "facts.csv"):
        labelled[pages[fact["file"]]].append(fact["fact"])
    sites = {
        row["domain"]: web_root(data / "whole-sites", row)
        for row in rows_of(data / "whole-sites" / "sites.csv")
    }
    for label in rows_of(data / "whole-sites" / "labels.csv"):
        if label["phrase"] and not (site := sites[label["domain"]]).is_app:
            html = html_to_unicode(None, site.reply(label["path"]).body)[1]
            labelled[html, f"https://{site.name}{label['path']}"].append(label["phrase"])

    with crawl4ai(python) as theirs:
        readers, kept = (ours, theirs), [0, 0]
        for number, read in enumerate(readers):
            for page, phrases in labelled.items():
                text = squeezed(read(*page)[0])
                kept[number] += sum(squeezed(phrase) in text for phrase in phrases)
        rounds = [
            [[read(*p)[1] for p in pages.values()] for read in readers] for _ in range(ROUNDS)
        ]
    seconds = [sum(map(min, *times)) for times in zip(*rounds, strict=True)]
    total = sum(map(len, labelled.values()))
    first, second = (
        Score(k, total, s / len(pages) * 1000) for k, s in zip(kept, seconds, strict=True)
    )
    return first, second


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    print(*compare(Path(sys.argv[1]), Path(sys.argv[2])), sep="\n")
