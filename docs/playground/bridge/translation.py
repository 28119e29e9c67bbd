"""Translation of the plain text in a response. The names of the page's controls stay English."""

from typing import Any

from minitree.document.blocks import translate

SENTENCE_KEYS = ("why", "words", "verdict")


def translate_response(value: Any) -> Any:
    """Return the JSON `value` with its sentences, notes and figure labels translated."""
    if isinstance(value, list):
        return list(map(translate_response, value))
    if not isinstance(value, dict):
        return value
    translated = {key: translate_response(item) for key, item in value.items()}
    for key in SENTENCE_KEYS:
        if key in translated:
            translated[key] = translate(translated[key])
    if "figures" in translated:
        translated["figures"] = {
            translate(label): text for label, text in translated["figures"].items()
        }
    if "notes" in translated:
        translated["notes"] = list(map(translate, translated["notes"]))
    return translated
