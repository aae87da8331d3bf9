"""Checks that an opener is one plain sentence, with no name or number that its sources lack."""

import re

from leadfleet.config.contact_words import words
from leadfleet.records.clean_text import FORMULA_STARTS, folded
from leadfleet.worker.agent.checks.field_values import is_ordinary_english
from leadfleet.worker.agent.checks.numbers import written_numbers

MAX_CHARS = 280
_NOT_PLAIN = re.compile(r"[\[\]{}<>*_`|@]|://|\bwww\.")
_SENTENCE_BREAK = re.compile(r"(?:[^\W\d]{3}|\d)[.!?]['\"”’]? +(?=[^\Wa-z\d])|[。！？](?=\w)")
_ABBREVIATION = re.compile(r"\b(?:Inc|Ltd|Corp|Mrs|Prof|Dra|Bros)\.")
_CASELESS = re.compile("[\u0590-\u1cff\u3000-\ud7af]")
# Japanese is split where its script changes. Its hiragana are grammar, and are passed over.
_WORD = re.compile(r"[\u30a1-\u30fa\u30fc]+|[\u3400-\u9fff々]+|[^\W\d_\u3040-\u9fff]+")
_FIRST_WORD = re.compile(r"\W*(?P<word>[^\W\d_]+)(?P<comma>,)?")
_CONTRACTION = re.compile(r"(?:n['’]t|['’](?:s|re|ve|ll|d|m))\b")
_PERCENTAGE = re.compile(
    r"(\d+(?:[.,]\d+)?)\s?(?:[%％]|per ?cent|prozent|pour ?cent)", re.IGNORECASE
)
_INFLECTION = re.compile(r"(?<=\w{6})(?:e[nms]?|[ns])$|s$")
_ENGLISH_SHARE = 0.75


def problem_with(sentence: str, quote: str, context: str) -> str:
    """Return what the model must correct in an opener, or "" if it holds."""
    if not any(map(str.isalpha, sentence)) or len(sentence) > MAX_CHARS:
        return f"Write one sentence of at most {MAX_CHARS} characters."
    if _SENTENCE_BREAK.search(_ABBREVIATION.sub("", sentence)):
        return "Write one sentence, and not several."
    if _NOT_PLAIN.search(sentence) or sentence[0] in FORMULA_STARTS:
        return "Write plain words, with no placeholder, markup or address."

    all_words = _WORD.findall(_CONTRACTION.sub("", sentence))
    is_english = sum(map(is_ordinary_english, map(str.lower, all_words))) >= (
        _ENGLISH_SHARE * len(all_words)
    )
    stated = {number for text in (quote, context) for number in written_numbers(text)}
    stated |= {number for text in (quote, context) for number in written_numbers(text, "en")}
    if invented := set(written_numbers(sentence, "en" if is_english else "")) - stated:
        number = f"{min(invented).normalize():f}"
        return f"Neither the quote nor the context has the number {number}. Leave it out."
    sources = f"{quote} {context}"
    if amount := _missing_amount(sentence, sources):
        return f'Neither the quote nor the context has "{amount}". Leave it out.'
    if name := _missing_name(all_words, sources, is_english=is_english):
        return f'Neither the quote nor the context has "{name}". Leave it out.'
    return _problem_with_the_first_word(_CONTRACTION.sub("", sentence), sources)


def _problem_with_the_first_word(sentence: str, sources: str) -> str:
    """Refuse a first word that may be a name, since its capital does not show whether it is one."""
    found = _FIRST_WORD.match(sentence)
    if not found or not found["word"].istitle() or words("greeting").make_up(found["word"]):
        return ""
    word = found["word"]
    if found["comma"]:
        return f'Do not start with "{word}" and a comma, which reads as a name.'
    usual = (words("start_of_an_opener"), words("not_a_name_in_an_opener"))
    is_in_the_sources = _stem(word) in map(_stem, _WORD.findall(sources))
    if is_in_the_sources or any(starts.make_up(word) for starts in usual):
        return ""
    return (
        f'Neither the quote nor the context has "{word}". Start with a word such as "I" or "Your".'
    )


def _missing_amount(sentence: str, sources: str) -> str:
    """Return a percentage or a word such as "thousands" that is not in the sources, or ""."""
    shares = {number.replace(",", ".") for number in _PERCENTAGE.findall(sources)}
    for found in _PERCENTAGE.finditer(sentence):
        if found[1].replace(",", ".") not in shares:
            return found[0]
    known = set(map(_stem, _WORD.findall(sources)))
    vague = filter(words("vague_number").occur_in, _WORD.findall(sentence))
    return next((word for word in vague if _stem(word) not in known), "")


def _missing_name(all_words: list[str], sources: str, *, is_english: bool) -> str:
    """Return the first word that may be a name and is not in the sources, or ""."""
    known = {_stem(word) for word in _WORD.findall(sources)}
    for place, word in enumerate(all_words):
        is_known = word in sources if _CASELESS.match(word) else _stem(word) in known
        if is_known or words("not_a_name_in_an_opener").make_up(word):
            continue
        has_a_capital = not word.islower() and (place > 0 or not word.istitle())
        is_unusual = (is_english or not word.islower()) and not is_ordinary_english(word.lower())
        if has_a_capital or is_unusual:
            return word
    return ""


def _stem(word: str) -> str:
    """Return a word without its case, accents or ending, so that "SDRs" is found in "SDR"."""
    return _INFLECTION.sub("", folded(word))
