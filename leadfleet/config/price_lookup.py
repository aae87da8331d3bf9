"""Finds a model's price, in the settings or in the published lists."""

from decimal import Decimal

from leadfleet.config.settings import Settings
from leadfleet.errors import BadInput, ForOperator
from leadfleet.records.price import Price, PricedModel, Rates


def given_price(settings: Settings) -> Price | None:
    """Return the price that the settings give, if they give one."""
    if settings.price_input is None or settings.price_output is None:
        return None
    rates = Rates(
        input=settings.price_input,
        cache_write=settings.price_input * Decimal("1.25"),
        cache_read=settings.price_input / 10,
        output=settings.price_output,
    )
    return Price(tiers=(rates,), given=True)


def priced_model(model: str, settings: Settings) -> PricedModel:
    """Price a second model. The list price comes first, since the settings' may be the run's."""
    try:
        return PricedModel(model=model, price=list_price(model))
    except BadInput:
        if (price := given_price(settings)) is None:
            raise
        return PricedModel(model=model, price=price)


def is_on_bedrock(model: str) -> bool:
    """Tell whether a model's id is Amazon Bedrock's, like us.anthropic.claude-haiku-5-5."""
    return "anthropic" in model.split(".")[:-1]


def list_price(model: str) -> Price:
    """Return a model's published price, or raise BadInput if none is known."""
    # Slow to import, and workers never need it.
    import genai_prices
    from genai_prices.types import TieredPrices

    try:
        usage = genai_prices.Usage(input_tokens=1)
        provider = "aws" if is_on_bedrock(model) else "anthropic"
        listed = genai_prices.calc_price(usage, model, provider_id=provider).model_price
    except LookupError:
        raise BadInput(
            f"No price is known for the model {model!r}, so no budget could be kept. Check its "
            "name.",
            ForOperator(
                "If that is right, set LEADFLEET_PRICE_INPUT and LEADFLEET_PRICE_OUTPUT in dollars "
                "per million tokens (0 for a local server)."
            ),
        ) from None

    # For each kind of token, the rate that applies from each size of prompt.
    steps: dict[str, dict[int, Decimal]] = {}
    for kind in ("input", "cache_write", "cache_read", "output"):
        rate = getattr(listed, f"{kind}_mtok", None) or listed.input_mtok
        if isinstance(rate, TieredPrices):
            steps[kind] = {0: rate.base} | {tier.start: tier.price for tier in rate.tiers}
        else:
            steps[kind] = {0: Decimal(rate or 0)}

    def rates_above(tokens: int) -> Rates:
        rates = {}
        for kind, rate_by_start in steps.items():
            last_start = max(start for start in rate_by_start if start <= tokens)
            rates[kind] = rate_by_start[last_start]
        return Rates(above_tokens=tokens, **rates)

    starts = sorted({start for step in steps.values() for start in step})
    return Price(tiers=tuple(map(rates_above, starts)))
