"""The page's data has a translation of each string that its script displays."""

import re
from importlib.resources import files

from minitree.i18n.context import use_language
from minitree.i18n.message import translate_text
from minitree.render.page import SCRIPT_MESSAGES


def test_script_strings_match_script_messages():
    script = files("minitree.render").joinpath("page.js").read_text("utf-8")
    assert set(re.findall(r'translate\("(.+?)"', script)) == set(SCRIPT_MESSAGES)


def test_translations_keep_their_placeholders():
    with use_language("zh"):
        for message in SCRIPT_MESSAGES:
            assert translate_text(message) != message
            assert translate_text(message).count("0") == message.count("0")
