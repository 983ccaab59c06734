"""Why a request failed, in words for the user, and what follows from it."""

import re
from http import HTTPStatus

from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response, TextResponse

ENDLESS_REDIRECTS = "too many redirects"

_DENIALS = (401, 403, 407, 451)
_SHORT_PAGE = 1500  # characters of text; an ordinary page may have a captcha in its contact form
_CHALLENGE_WORDS = re.compile(
    r"(?<!re)captcha|just a moment|checking your browser|access denied|request blocked"
    r"|been blocked|are you a (human|robot)|you are (a )?human|not a robot|unusual traffic"
    r"|pardon our interruption|zugriff verweigert|accès refusé",
    re.IGNORECASE,
)
_LOGIN = re.compile(r"/(log|sign)[-_]?in\b", re.IGNORECASE)
_CHALLENGE_PARTS = (
    ".g-recaptcha, .h-captcha, .cf-turnstile, #px-captcha, #challenge-form,"
    "[src*='captcha-delivery.com'], iframe[src*=_Incapsula_Resource]"
)


class FetchError(Exception):
    """A later run may fare better."""


class Transient(FetchError):
    """Worth another attempt in this run."""


class Gone(FetchError):
    """Asking again would not help."""


class Refused(FetchError):
    """Our own rules, or robots.txt, forbid the request, so it was never sent."""


class Blocked(FetchError):
    """The site does not want this client."""


class HostClosed(FetchError):
    """The host failed so often that it is left alone for the rest of the run."""


def why_ignored(error: IgnoreRequest) -> str:
    """Scrapy's middlewares drop an answer for three reasons, which only their words tell apart."""
    if str(error).startswith("max redirections"):
        return ENDLESS_REDIRECTS
    is_layered = "COMPRESSION_MAX_ENCODINGS" in str(error)
    return "compressed more than once" if is_layered else "too large when unpacked"


def is_transient(status: int) -> bool:
    return status in (408, 429) or status >= 500


def status_error(response: Response) -> FetchError | None:
    status = response.status
    if 200 <= status < 300:
        return None
    phrase = next((known.phrase for known in HTTPStatus if known == status), "")
    answer = f"HTTP {status} {phrase}".strip()
    if status in _DENIALS or status == 429:
        return Blocked(f"blocked by the site ({answer})")
    if status == 503 and (challenge := barrier(response)):
        return challenge
    return Transient(answer) if is_transient(status) else Gone(answer)


def barrier(response: Response, leads_on: bool = False) -> Blocked | None:
    """The captcha, refusal or login that a page without cars turns out to be.

    `leads_on` says that it links to the stock, so that a login form is only a corner of it.
    """
    if not isinstance(response, TextResponse) or response.selector.type != "html":
        return None
    if len(text := visible_text(response)) > _SHORT_PAGE:
        return None
    asks_for_contact = response.css("form textarea, form [type=email], form [type=tel]")
    if _CHALLENGE_WORDS.search(f"{response.css('title::text').get('')} {text}") or (
        response.css(_CHALLENGE_PARTS) and not asks_for_contact
    ):
        return Blocked("blocked by the site (a captcha or bot check)")
    if response.css("input[type=password]") and (not leads_on or _LOGIN.search(response.url)):
        return Blocked("blocked by the site (it asks for a login)")
    return None


def needs_scripts(response: Response) -> bool:
    """Whether the page is an empty shell that its scripts would fill."""
    return (
        isinstance(response, TextResponse)
        and response.selector.type == "html"
        and bool(response.css("script:not([type*=json])"))
        and len(visible_text(response)) < _SHORT_PAGE
    )


def visible_text(response: TextResponse) -> str:
    texts = response.xpath("//body//text()[not(parent::script or parent::style)]").getall()
    return " ".join(" ".join(texts).split())
