"""Recognising currencies by sign or ISO 4217 code, and checking that a log has only one.

A sign such as $ stands for a set of codes. Spellings agree for as long as their sets have a code in common.
"""

from __future__ import annotations

import re
from collections.abc import Callable

from oddsmith.errors import UsageError
from oddsmith.tables.pages import TableSpan

_CODES = """
AED AFN ALL AMD ANG AOA ARS AUD AWG AZN BAM BBD BDT BGN BHD BIF BMD BND BOB BRL BSD BTN BWP BYN BZD CAD CDF
CHF CLP CNY COP CRC CUP CVE CZK DJF DKK DOP DZD EGP ERN ETB EUR FJD FKP GBP GEL GHS GIP GMD GNF GTQ GYD HKD
HNL HRK HTG HUF IDR ILS INR IQD IRR ISK JMD JOD JPY KES KGS KHR KMF KPW KRW KWD KYD KZT LAK LBP LKR LRD LSL
LYD MAD MDL MGA MKD MMK MNT MOP MRU MUR MVR MWK MXN MYR MZN NAD NGN NIO NOK NPR NZD OMR PAB PEN PGK PHP PKR
PLN PYG QAR RON RSD RUB RWF SAR SBD SCR SDG SEK SGD SHP SLE SOS SRD SSP STN SYP SZL THB TJS TMT TND TOP TRY
TTD TWD TZS UAH UGX USD UYU UZS VES VND VUV WST XAF XCD XCG XOF XPF YER ZAR ZMW ZWG
BCH BNB BTC DOGE ETH LTC SOL TRX USDC USDT XRP
"""
"""ISO 4217, and the commonest cryptocurrencies. Not any three letters, which may be NET or MIO."""
_SIGNS = {
    "$": "USD CAD AUD NZD HKD SGD TWD MXN ARS CLP COP DOP UYU BRL BBD BSD JMD TTD XCD FJD NAD MOP",
    "US$": "USD", "C$": "CAD NIO", "CA$": "CAD", "A$": "AUD", "AU$": "AUD", "NZ$": "NZD", "HK$": "HKD",
    "S$": "SGD", "NT$": "TWD", "MX$": "MXN", "R$": "BRL", "€": "EUR", "Euro": "EUR", "£": "GBP EGP GIP",
    "¥": "JPY CNY", "円": "JPY", "元": "CNY TWD", "RMB": "CNY", "₩": "KRW", "₹": "INR", "৳": "BDT",
    "Rs": "INR PKR LKR NPR MUR SCR", "₨": "INR PKR LKR NPR MUR SCR", "Rp": "IDR", "RM": "MYR", "฿": "THB",
    "₫": "VND", "₱": "PHP", "R": "ZAR", "₦": "NGN", "₵": "GHS", "₪": "ILS", "₺": "TRY", "TL": "TRY",
    "₽": "RUB", "₴": "UAH", "₸": "KZT", "₾": "GEL", "֏": "AMD", "kr": "SEK NOK DKK ISK", "Ft": "HUF",
    "Fr": "CHF XAF XOF XPF", "SFr": "CHF", "zł": "PLN", "Kč": "CZK", "lei": "RON MDL", "₿": "BTC",
}  # fmt: skip
"""The codes that each sign may stand for, with the commonest first."""
_SPELLINGS = {sign.upper(): sign for sign in _SIGNS}
_WORDS = "|".join([*filter(str.isalpha, _SIGNS), *_CODES.split()])

CURRENCY = rf"(?i:[A-Z]{{0,3}}[$¢-¥֏৳฿\u20a0-\u20c0]|(?=[^\W\d])(?:{_WORDS})\.?)"
UNIT = re.compile(rf"(?i)(?: ?[(\[]| )(?:in )?({CURRENCY})[)\]]?$")
"""The end of a heading such as "Stake (€)"."""
_FORMAT_PART = re.compile(r'\[\$([^\]-]*)[^\]]*\]|"([^"]*)"|\[[^\]]*\]|[_*].|([^\]\["_*#0?.,;()\s-]+)')
"""It captures the text that a number format shows, and passes over colours, locales and padding."""


class Currency:
    """The one currency of all the amounts that are added up, however it is written."""

    def __init__(self) -> None:
        self._codes: set[str] = set()
        self._seen: dict[str, TableSpan] = {}

    def __str__(self) -> str:
        """As it was first written, if it was."""
        return next(iter(self._seen), "")

    def add(self, written: str, spot: Callable[[], TableSpan]) -> None:
        """Note a currency as it is written at `spot`. Refuse it if it cannot be the same as those before."""
        name = written.rstrip(".").upper()
        if not name or (name := _SPELLINGS.get(name, name)) in self._seen:
            return
        self._codes = self._codes & _codes(name) if self._seen else _codes(name)
        if not self._codes:
            other = min(self._seen, key=lambda own: len(_codes(own) & _codes(name)))
            raise UsageError(
                f"this is in {name}, but {self._seen[other].where.heading()} is in {other}",
                "Amounts are added up, so give them all in one currency.",
                spot(),
            )
        self._seen[name] = spot()


def shown_by(number_format: str) -> str:
    """The currency in a spreadsheet's number format, such as `#,##0.00 [$€-407]`, or ""."""
    texts = ("".join(part).replace("\\", "").strip() for part in _FORMAT_PART.findall(number_format))
    return next((text for text in texts if re.fullmatch(CURRENCY, text)), "")


def _codes(name: str) -> set[str]:
    return set(_SIGNS.get(name, name).split())
