"""HTTP requests that count their bytes, give up on a drip, and keep off private networks."""

import http.client
import io
import os
import socket
import threading
import time
import urllib.request
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import unquote

import certifi
import urllib3
from urllib3 import connection, exceptions

from afrocorpus import __version__
from afrocorpus.crawling.addresses import is_public, origin_of, site_of
from afrocorpus.crawling.responses import Failure, Response, Stopped
from afrocorpus.errors import InputError
from afrocorpus.progress import Bar

AGENT = "afrocorpus"
USER_AGENT = f"{AGENT}/{__version__} (collects text for language research; obeys robots.txt)"
# A tenth of what the slowest mobile link carries.
LEAST_BYTES_A_SECOND = 250
# What opening a TLS connection costs, which Python does not show.
_HANDSHAKE_BYTES = 6000
_READ_BYTES = 32 << 10


@dataclass
class Meter:
    """The bytes that this run has sent and received."""

    limit: int | None = None
    bar: Bar = field(default_factory=Bar)
    used: int = 0
    stopped: bool = False
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def allowance(self, wanted: int, at_least: int = 1) -> int:
        """How many of `wanted` bytes may still pass."""
        left = wanted if self.limit is None else min(wanted, self.limit - self.used)
        if self.stopped or left < at_least:
            self.stopped = True
            raise Stopped
        return left

    def add(self, size: int) -> None:
        with self._lock:
            self.used += size
        self.bar.update(size)


@dataclass
class _Exchange:
    meter: Meter
    deadline: float
    may_be_private: bool


# urllib3 makes the connections, so they learn of the request in hand through this.
_exchange: ContextVar[_Exchange] = ContextVar("exchange")


class _MeteredSocket(io.RawIOBase):
    """Sees every byte, so that headers that drip are caught as well as bodies."""

    def __init__(self, raw: Any) -> None:
        self._raw, self._exchange = raw, _exchange.get()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        exchange = self._exchange
        allowed = exchange.meter.allowance(min(len(buffer), _READ_BYTES))
        size: int = self._raw.readinto(memoryview(buffer)[:allowed])
        exchange.meter.add(size)
        exchange.deadline += size / LEAST_BYTES_A_SECOND
        if time.monotonic() > exchange.deadline:
            raise Failure("too_slow", f"under {LEAST_BYTES_A_SECOND} bytes a second")
        return size

    def close(self) -> None:
        self._raw.close()
        super().close()


class _MeteredResponse(http.client.HTTPResponse):
    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.fp = io.BufferedReader(_MeteredSocket(self.fp.detach()))


class _Connection(connection.HTTPConnection):
    response_class = _MeteredResponse

    def _new_conn(self) -> socket.socket:
        if _exchange.get().may_be_private or self.proxy:
            return super()._new_conn()
        found = socket.getaddrinfo(self.host.strip("[]"), self.port, type=socket.SOCK_STREAM)
        _refuse_private([str(address[4][0]) for address in found])
        opened = super()._new_conn()
        # The name is looked up again to connect, and may have changed its answer.
        try:
            _refuse_private([opened.getpeername()[0]])
        except Failure:
            opened.close()
            raise
        return opened

    def send(self, data: Any) -> None:
        meter = _exchange.get().meter
        meter.add(meter.allowance(len(data), at_least=len(data)))
        super().send(data)


class _SecureConnection(_Connection, connection.HTTPSConnection):
    def connect(self) -> None:
        meter = _exchange.get().meter
        meter.allowance(_HANDSHAKE_BYTES, at_least=_HANDSHAKE_BYTES)
        super().connect()
        meter.add(_HANDSHAKE_BYTES)


class _Pool(urllib3.HTTPConnectionPool):
    ConnectionCls = _Connection


class _SecurePool(urllib3.HTTPSConnectionPool):
    ConnectionCls = _SecureConnection


def _refuse_private(addresses: list[str]) -> None:
    if private := [address for address in addresses if not is_public(address)]:
        raise Failure("private_address", f"{private[0]} is private, and you did not name it")


@dataclass(frozen=True)
class Reply:
    """A response whose body has not been read yet."""

    head: Response
    length: int | None
    _raw: urllib3.BaseHTTPResponse

    def chunks(self) -> Iterator[bytes]:
        """The body as sent. What has arrived is handed over at once, so a break loses none."""
        while chunk := self._raw.read1(4 * _READ_BYTES, decode_content=False):
            yield chunk

    def whole(self, limit: int) -> Response:
        parts, size = [], 0
        if (self.length or 0) <= limit:
            for chunk in self.chunks():
                parts.append(chunk)
                if (size := size + len(chunk)) > limit:
                    break
        if max(size, self.length or 0) > limit:
            raise Failure("too_large", f"it is over {limit >> 20} MB")
        return Response(self.head.url, self.head.status, self.head.headers, b"".join(parts))


class Client:
    """Makes one request at a call: redirects and retries are the caller's, who must be polite."""

    def __init__(self, meter: Meter, typed_sites: set[str], timeout: float) -> None:
        self.meter, self.timeout = meter, timeout
        self._typed_sites = typed_sites
        self._direct = _with_our_pools(urllib3.PoolManager(**self._pool_options()))
        self._managers: dict[str, urllib3.PoolManager] = {}

    def _pool_options(self) -> dict[str, Any]:
        return {
            "num_pools": 64,
            "retries": False,
            "timeout": self.timeout,
            "ca_certs": _authorities(),
        }

    def _manager(self, url: str) -> urllib3.PoolManager:
        """Campus networks often have no way out but the proxy that the system names."""
        origin = origin_of(url)
        if origin not in self._managers:
            scheme, _, host = origin.partition("://")
            proxy = urllib.request.getproxies().get(scheme)
            manager = self._direct
            if proxy and not _is_this_machine(url) and not urllib.request.proxy_bypass(host):
                proxy = proxy if "://" in proxy else f"http://{proxy}"
                if not proxy.startswith(("http://", "https://")):
                    raise InputError(f"Only HTTP proxies work. Change or unset {scheme}_proxy.")
                login = urllib3.util.parse_url(proxy).auth
                headers = urllib3.make_headers(proxy_basic_auth=login and unquote(login))
                options = self._pool_options()
                manager = _with_our_pools(
                    urllib3.ProxyManager(proxy, proxy_headers=headers, **options)
                )
            self._managers[origin] = manager
        return self._managers[origin]

    @contextmanager
    def get(self, url: str, headers: Mapping[str, str]) -> Iterator[Reply]:
        typed = site_of(url) in self._typed_sites
        manager = self._manager(url)
        if not typed and manager is not self._direct:
            _refuse_private(_addresses_known_here(url))
        _exchange.set(_Exchange(self.meter, time.monotonic() + self.timeout, typed))
        sent = {"User-Agent": USER_AGENT, "Accept": "*/*", "Accept-Encoding": "gzip", **headers}
        with _explained():
            raw = manager.urlopen("GET", url, headers=sent, redirect=False, preload_content=False)
            try:
                received = {name.lower(): value for name, value in raw.headers.itermerged()}
                reply = Reply(Response(url, raw.status, received), raw.length_remaining, raw)
                yield reply
                # Reading a short unwanted body is cheaper than a new connection.
                if raw.length_remaining is not None and raw.length_remaining < 4096:
                    raw.drain_conn()
            finally:
                raw.close()
                raw.release_conn()

    def close(self) -> None:
        for manager in self._managers.values():
            manager.clear()


def _with_our_pools(manager: urllib3.PoolManager) -> urllib3.PoolManager:
    manager.pool_classes_by_scheme = {"http": _Pool, "https": _SecurePool}
    return manager


def _authorities() -> str:
    return os.environ.get("SSL_CERT_FILE") or certifi.where()


def _is_this_machine(url: str) -> bool:
    return site_of(url).startswith(("127.0.0.1", "localhost", "[::1]"))


def _addresses_known_here(url: str) -> list[str]:
    """Behind a proxy, public names often cannot be looked up at all."""
    try:
        host = (urllib3.util.parse_url(url).host or "").strip("[]")
        return [str(found[4][0]) for found in socket.getaddrinfo(host, None)]
    except (OSError, UnicodeError):
        return []


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except (exceptions.NewConnectionError, socket.gaierror, UnicodeError):
        raise Failure("connection", "no connection could be made") from None
    except exceptions.TimeoutError:
        raise Failure("timeout", "the server went silent") from None
    except exceptions.SSLError as error:
        reason = "certificate" if "CERTIFICATE" in str(error) else "connection"
        raise Failure(reason, str(error)) from None
    except (exceptions.HTTPError, http.client.HTTPException):
        raise Failure("connection", "the connection broke") from None
