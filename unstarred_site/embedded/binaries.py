"""PostgreSQL's programs, from conda-forge."""

import asyncio
import os
import shutil
import sys
import tempfile
from pathlib import Path

from filelock import FileLock
from platformdirs import site_cache_path, user_cache_path

from catalog.errors import Refusal

PACKAGES = ["postgresql 18.*", "pgvector >=0.8"]


def program(name: str) -> Path:
    """Root's copy goes in the system's cache, since the server drops root and may not be able to enter root's home."""
    prefix = (site_cache_path if os.geteuid() == 0 else user_cache_path)("unstarred") / "postgresql-18"
    if not (prefix / "installed").exists():
        umask = os.umask(0o022)
        try:
            _install(prefix)
        finally:
            os.umask(umask)
    return prefix / "bin" / name


def _install(prefix: Path) -> None:

    from rattler import Gateway, VirtualPackage, install, solve

    prefix.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{prefix}.lock"), tempfile.TemporaryDirectory(dir=prefix.parent) as downloads:
        if (prefix / "installed").exists():
            return
        print(f"Installing PostgreSQL in {prefix} (once).", file=sys.stderr)
        shutil.rmtree(prefix, ignore_errors=True)
        try:
            gateway = Gateway(cache_dir=Path(downloads, "index"))
            found = solve(["conda-forge"], PACKAGES, gateway=gateway, virtual_packages=VirtualPackage.detect())
            asyncio.run(install(asyncio.run(found), prefix, cache_dir=Path(downloads), show_progress=False))
        except Exception as error:  # rattler's errors share no base class.
            cause = " ".join(str(error).split())
            raise Refusal(
                f"PostgreSQL could not be installed from conda-forge ({cause}). Try again, or set DATABASE_URL."
            ) from error
        (prefix / "installed").touch()
