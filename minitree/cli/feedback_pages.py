"""Write each student's feedback page without overwriting one that the teacher edited."""

import os
from collections.abc import Sequence
from itertools import count
from pathlib import Path

from minitree.cli.console import open_output
from minitree.errors import MinitreeError
from minitree.homework.grade_sheet import compute_digest
from minitree.homework.grades import Grade
from minitree.render.documents import render_blocks
from minitree.render.formats import EXTENSIONS

PAGE_PREFIX = "feedback-for-"
_MANIFEST_NAME = ".minitree-pages"  # one line for each generated page: two digests
_DIGEST_LENGTH = 10


def write_pages(grades: Sequence[Grade], directory: Path, format: str) -> list[Path]:
    """Write the pages in `directory`, and return those written beside an edited page."""
    try:
        directory.mkdir(parents=True, exist_ok=True)
        return _update_pages(grades, directory, format)
    except OSError as error:
        raise MinitreeError(
            f"cannot write in {directory}: {error.strerror}; choose another --feedback"
        ) from None


def _update_pages(grades: Sequence[Grade], directory: Path, format: str) -> list[Path]:
    """Write the changed pages and the manifest; return the paths beside edited pages."""
    manifest_path = directory / _MANIFEST_NAME
    manifest = manifest_path.read_text("ascii", "replace") if manifest_path.exists() else ""
    content_digests = {
        line[:_DIGEST_LENGTH]: line[_DIGEST_LENGTH + 1 :] for line in manifest.splitlines()
    }
    extension = EXTENSIONS[format][0]
    additional_paths = []
    for grade in grades:
        text = render_blocks(grade.build_feedback(), format)
        content = text.encode(errors="backslashreplace")
        stem = PAGE_PREFIX + os.path.basename(grade.student)
        for version in count(1):
            version_suffix = f".{version}" if version > 1 else ""
            path = directory / f"{stem}{version_suffix}{extension}"
            page_id = compute_digest(grade.exercise_digest, path.name)
            if not path.exists():
                break
            old_content = path.read_bytes()
            generated_digest = content_digests.get(page_id)
            is_unedited = old_content == content or compute_digest(old_content) == generated_digest
            if is_unedited or compute_digest(content) == generated_digest:
                break
        # An edited page ends the search only if its generated content is still current.
        if path.exists() and compute_digest(content) == content_digests.get(page_id):
            continue
        if version > 1 and not path.exists():
            additional_paths.append(path)
        with open_output(str(path)) as file:
            file.write(text)
        content_digests[page_id] = compute_digest(content)
    with open_output(str(manifest_path)) as file:
        file.writelines(f"{page_id} {digest}\n" for page_id, digest in content_digests.items())
    return additional_paths
