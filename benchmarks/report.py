"""Prints the benchmark's figures, as the rows of Markdown tables."""

VERDICTS = {True: "met", False: "**missed**", None: ""}


def heading(title: str, method: str) -> None:
    print(f"\n## {title}\n\n{method}\n\n| Measure | Measured | Target | |\n|---|---|---|---|")


def row(measure: str, measured: object, target: str = "", met: bool | None = None) -> None:
    print(f"| {measure} | {measured} | {target} | {VERDICTS[met]} |", flush=True)
