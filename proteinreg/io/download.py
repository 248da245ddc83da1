"""Downloads that retry, resume and never leave half a file under the final name."""

import logging
import time
from collections.abc import Callable
from http import HTTPStatus
from pathlib import Path

import requests

from proteinreg.errors import InputError, ProteinregError
from proteinreg.io.checksums import require_checksum
from proteinreg.io.files import write_text

log = logging.getLogger(__name__)

_WORTH_RETRYING = {HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE, HTTPStatus.TOO_MANY_REQUESTS}
_PROGRESS_SECONDS = 30


def download(
    url: str,
    target: Path,
    *,
    check: Callable[[Path], object],
    checksum: str | None = None,
    advice: str = "",
    attempts: int = 5,
    pause: float = 1.0,
) -> None:
    """Fetch `url` to `target`, and record its sha256 beside it.

    The file must match `checksum` if one is given. Otherwise `check` reads it, and raises InputError to refuse it.
    """
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = _Partial(target)
    cause = ""
    for attempt in range(attempts):
        if attempt:
            log.warning("%s: %s. Trying again.", url, cause)
            time.sleep(pause * 2 ** (attempt - 1))
        try:
            _transfer(url, partial)
            found = require_checksum(partial.path, checksum)
            if checksum is None:
                check(partial.path)
        except requests.HTTPError as error:
            status = error.response.status_code if error.response is not None else 0
            cause = f"the server answered {status}"
            if status < HTTPStatus.INTERNAL_SERVER_ERROR and status not in _WORTH_RETRYING:
                break
        except requests.RequestException as error:
            cause = f"the connection failed or broke off ({type(error).__name__})"
        except InputError as error:
            cause = f"what arrived is not the expected file ({str(error).replace(f'{partial.path}: ', '')})"
            partial.discard()
            # Only a file joined from pieces can turn out differently when fetched again.
            if not partial.resumed:
                break
        else:
            write_text(target.with_name(f"{target.name}.sha256"), f"{found}  {target.name}\n")
            partial.path.replace(target)
            partial.discard()
            return
    raise ProteinregError(
        f"Could not download {url}: {cause}.\n"
        f"Fetch that file by hand, save it as {target.resolve()}, and run again.\n{advice}".rstrip()
    )


class _Partial:
    """An unfinished download, with the server's mark of which version of the file it is a piece of."""

    def __init__(self, target: Path) -> None:
        self.path = target.with_name(f"{target.name}.part")
        self.validator = target.with_name(f"{target.name}.validator")
        self.resumed = False

    def resume_headers(self) -> dict[str, str]:
        validator = self.validator.read_text() if self.path.exists() and self.validator.exists() else ""
        return {"Range": f"bytes={self.path.stat().st_size}-", "If-Range": validator} if validator else {}

    def discard(self) -> None:
        self.path.unlink(missing_ok=True)
        self.validator.unlink(missing_ok=True)


def _transfer(url: str, partial: _Partial) -> None:
    headers = {"Accept-Encoding": "identity", **partial.resume_headers()}
    with requests.get(url, headers=headers, stream=True, timeout=60) as response:
        if response.status_code == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:
            partial.discard()
        response.raise_for_status()
        partial.resumed = response.status_code == HTTPStatus.PARTIAL_CONTENT
        if not partial.resumed:
            partial.discard()
            partial.validator.write_text(response.headers.get("ETag") or response.headers.get("Last-Modified", ""))
        size = int(response.headers.get("Content-Length", 0))
        log.info("Downloading %s from %s", f"{size / 1e6:,.1f} MB" if size else "a file of unknown size", url)
        start = shown = time.monotonic()
        done = 0
        with partial.path.open("ab") as stream:
            for chunk in response.iter_content(1 << 16):
                done += stream.write(chunk)
                if size and (now := time.monotonic()) - shown > _PROGRESS_SECONDS:
                    shown = now
                    log.info("%d%%, about %.0f min left", 100 * done // size, (now - start) * (size / done - 1) / 60)
