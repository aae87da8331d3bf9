"""Defines the cell that a workbook shows as a percentage."""


class Percent(float):
    """Holds a fraction such as 0.25, whose text is "25%"."""

    __slots__ = ()

    @property
    def points(self) -> float:
        """Return the number before the percent sign."""
        return round(self * 100, 10)  # or 0.07 would be a little over 7

    def __str__(self) -> str:
        return f"{self.points:.15g}%"
