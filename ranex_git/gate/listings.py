"""Large sets of names: a record holds the size and the first few, an attachment holds them all."""

from collections.abc import Collection

from ranex_git.errors import RanexError
from ranex_git.kernel.records import Acceptance, Binding, Body, Listing
from ranex_git.store.objects import Objects, TooLarge, object_id
from ranex_git.text import decode, printable

SAMPLE = 10
SAMPLE_CHARACTERS = 500
MAX_BYTES = 256 << 20


def readable(name: str) -> str:
    """A path as valid Unicode, whatever its bytes and the locale."""
    return decode(name.encode("utf-8", "surrogateescape"))


def summary(names: Collection[str]) -> Listing:
    return Listing(len(names), tuple(map(readable, sorted(names)[:SAMPLE])))


def attach(names: Collection[str], attachments: list[bytes], sampled: bool = True) -> Listing:
    """A listing for a record. What does not fit in it is added to `attachments`."""
    ordered = sorted(set(map(printable, names)))
    sample = ordered[:SAMPLE] if sampled else []
    while len(ascii(sample)) > SAMPLE_CHARACTERS:
        sample.pop()
    if len(sample) == len(ordered):
        return Listing(len(ordered), tuple(sample))
    attachments.append("\n".join([*ordered, ""]).encode())
    return Listing(len(ordered), tuple(sample), object_id("blob", attachments[-1]))


def attached(body: Body) -> list[str]:
    """The blobs that a record names."""
    blobs = [part.blob for part in body if isinstance(part, Listing)]
    blobs += [part.intent for part in body if isinstance(part, Binding)]
    blobs += [body.intent] if isinstance(body, Acceptance) else []
    return [blob for blob in blobs if blob]


def attachment(objects: Objects, blob: str) -> bytes:
    try:
        return objects.read(blob, "blob", MAX_BYTES, f"the attachment {blob}")
    except TooLarge:
        raise
    except RanexError as error:
        raise RanexError(error.message, "git ranex sync") from None


def names(objects: Objects, listing: Listing) -> set[str]:
    if listing.blob is None:
        return set(listing.sample)
    return set(decode(attachment(objects, listing.blob)).split("\n")) - {""}
