"""What the clients share: tokens, addresses, and requests whose errors never show a secret."""

import os
import sys
import time
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

from worklore import __version__
from worklore.common import limits, settings
from worklore.common.errors import WorkloreError
from worklore.common.text import one_line
from worklore.secrets import MASK, redact

if TYPE_CHECKING:
    from ssl import SSLContext

    from worklore.access.outgoing import OutgoingFilter

LONGEST_WAIT = 120  # seconds; a longer one is left to a later run


class ServiceError(WorkloreError):
    def __init__(self, message: str, status: int = 0, body: Any = None) -> None:
        super().__init__(message)
        self.status = status  # 0: no answer came, so the request may or may not have been acted on
        self.body = body

    @property
    def may_pass(self) -> bool:
        """Whether the same request may work later."""
        return self.status in (0, 429) or self.status >= 500


class Oversized(ServiceError):
    """The answer is past a limit. The request may have been acted on."""


def secret(name: str) -> str | None:
    """From the environment, or from secrets.toml beside the user's config, which is what a schedule can read."""
    path = settings.home("config") / "secrets.toml"
    if not os.environ.get(name) and path.exists() and sys.platform != "win32" and path.stat().st_mode & 0o077:
        raise WorkloreError(f"{path} can be read by others, so it is not used. Run `chmod 600` on it.")
    return (os.environ.get(name) or str((settings.read_toml(path) or {}).get(name, ""))).strip() or None


def export_model_keys() -> None:
    """Put the model providers' keys of secrets.toml where their libraries look."""
    for name in settings.read_toml(settings.home("config") / "secrets.toml") or ():
        if name.endswith(("_API_KEY", "_MODEL_KEY")) and (value := secret(name)):
            os.environ[name] = value


def needed_secret(name: str) -> str:
    if value := secret(name):
        return value
    raise WorkloreError(
        f"{name} is not set. Set it in the environment, or in {settings.home('config') / 'secrets.toml'} (mode 600)."
    )


def address(key: str, default: str) -> str:
    return str(os.environ.get(f"WORKLORE_{key.upper()}") or settings.user_config().get(key) or default).rstrip("/")


def units(text: str) -> int:
    """A text's length as these services count it: in UTF-16 units, so that an emoji weighs two."""
    return len(text.encode("utf-16-le", "replace")) // 2


class HttpReply(NamedTuple):
    status: int
    headers: Mapping[str, str]
    body: Any  # parsed JSON, or else text

    def seconds(self, header: str, default: float) -> float:
        try:
            return max(float(self.headers.get(header, default)), 0)
        except ValueError:
            return default


@lru_cache(maxsize=4)
def _tls(*_places_of_certificates: str | None) -> "SSLContext":
    """Reading the certificates takes longer than a prompt's request, so a server does it once."""
    import httpx2

    return httpx2.create_ssl_context()


class Client:
    text_fields: tuple[str, ...] = ()  # of a request's body: what stands in them passes the outgoing filter
    patience = 70  # seconds of silence after which a request is given up

    def __init__(self, outgoing: "OutgoingFilter", title: str, credential: str, headers: Mapping[str, str]) -> None:
        import httpx2

        if not (credential.isascii() and credential.isprintable()):
            raise WorkloreError(f"The credential for {title} holds a character that none has. Copy it again.")
        self.outgoing = outgoing
        self.title = title
        self.requests = 0
        self._credential = credential
        headers = {"User-Agent": f"worklore/{__version__}", **headers}
        places = (os.environ.get(name) for name in ("SSL_CERT_FILE", "SSL_CERT_DIR"))
        try:
            self._http = httpx2.Client(headers=headers, timeout=self.patience, verify=_tls(*places))
        except (ImportError, OSError, ValueError, httpx2.InvalidURL) as error:
            step = "Check the variables for a proxy and for certificates, such as ALL_PROXY and SSL_CERT_FILE."
            raise self.failure(f"cannot be reached with these settings ({type(error).__name__}). {step}") from None

    def __enter__(self) -> Any:
        return self

    def __exit__(self, *error: object) -> None:
        self._http.close()

    def send(self, method: str, url: str, body: object = None) -> HttpReply:
        import httpx2

        self.requests += 1
        body = self.outgoing.release_fields(body, self.text_fields)
        try:
            with self._http.stream(method, url, json=body) as response:
                return HttpReply(response.status_code, response.headers, self._body(response.iter_bytes()))
        except limits.PastLimit as refusal:
            raise Oversized(str(refusal)) from None
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            raise self.failure(
                f"could not be reached ({type(error).__name__}). Check the network and try again."
            ) from None

    def _body(self, chunks: Iterable[bytes]) -> Any:
        subject = f"The answer of {self.title}"
        step = "Check the address that is set for it."
        data = bytearray()
        for chunk in chunks:
            data += chunk
            limits.SERVICE_ANSWER.check(len(data), subject, step)
        text = data.decode("utf-8-sig", "replace")
        try:
            return limits.parse_json(text, subject, step)
        except ValueError:
            return text

    def failure(self, what: str, reply: HttpReply | None = None) -> ServiceError:
        message = one_line(redact(f"{self.title} {what}".replace(self._credential, MASK)), 400)
        if not reply:
            return ServiceError(message)
        return ServiceError(message, reply.status, reply.body)

    def wait(self, seconds: float) -> None:
        if seconds > LONGEST_WAIT:
            raise ServiceError(
                f"{self.title} asks for a pause of {seconds / 60:.0f} minutes. Run this again later; it resumes.", 429
            )
        time.sleep(seconds)
