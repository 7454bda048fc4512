"""Fitting to a page the sentences that were written for a terminal."""

import re

_IN_A_SENTENCE = r"(?:[^.\n]|\.(?=\S))*"
_REWORDINGS = {
    r", as in --(bankroll|rounds|players) (\d+)\.": r" in the box for the \1, such as \2.",
    r"with --wager( NAME)?": "in the list of wagers",
    r"--vary \w+=": "",
    r"use (--limit \w+=N), or Limits\(\w+=N\) in Python": r"start the workbench with \1",
    rf"(?m)(^|(?<=\. )){_IN_A_SENTENCE} --(?!limit)[a-z]{_IN_A_SENTENCE}\. ?": "",
}
_AFTER_A_CURRENCY = re.compile(r"(?<=\bRs) (?=\d)")


def for_a_page(advice: str) -> str:
    """It names the page's own controls for the command line's options, or else drops the sentence."""
    for option, control in _REWORDINGS.items():
        advice = re.sub(option, control, advice)
    return advice.strip()


def unbroken(sentence: str) -> str:
    """No line ends between a currency and its amount."""
    return _AFTER_A_CURRENCY.sub("\N{NO-BREAK SPACE}", sentence)
