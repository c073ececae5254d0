"""Reads untrusted zip archives, such as DOCX and XLSX files, within size limits."""

import zlib
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from namt_core.errors import NamtError

MAX_UNCOMPRESSED_BYTES = 256 * 2**20
MAX_MEMBER_COUNT = 10_000


def read_zip_members(data: bytes, name: str) -> dict[str, bytes]:
    """Return the contents of each member of the archive `data`, by path and in archive order.

    Raises:
        NamtError: The archive is damaged, encrypted or too large. The message names `name`.
    """
    try:
        with ZipFile(BytesIO(data)) as archive:
            members = archive.infolist()
            byte_count = sum(member.file_size for member in members)
            if byte_count > MAX_UNCOMPRESSED_BYTES or len(members) > MAX_MEMBER_COUNT:
                raise NamtError(
                    f"{name} expands to {byte_count:,} bytes in {len(members):,} members, and the "
                    f"limits are {MAX_UNCOMPRESSED_BYTES:,} and {MAX_MEMBER_COUNT:,}. Split it."
                )
            contents = {}
            for member in members:
                # zipfile bounds the output of a read only for these two methods.
                if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
                    raise BadZipFile(f"{member.filename} has an unsupported compression method")
                with archive.open(member) as file:
                    contents[member.filename] = file.read(member.file_size)
            return contents
    except (BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
        raise NamtError(
            f"{name} is damaged, has a password or is not in the format of its extension: {error}. "
            "Save it again, without a password."
        ) from error
