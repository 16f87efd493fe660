"""An embedded PostgreSQL with pgvector, from conda-forge."""

import asyncio
import os
import shutil
import subprocess
from pathlib import Path

BINARIES = Path("/var/tmp/unstarred-postgres-18")


def _run(*command: object) -> None:
    user = "nobody" if os.geteuid() == 0 else None
    subprocess.run(
        [str(BINARIES / "bin" / str(command[0])), *map(str, command[1:])],
        check=True,
        user=user,
        cwd="/",
        stdout=subprocess.DEVNULL,
    )


def start(folder: Path) -> str:
    if not (BINARIES / "bin" / "postgres").exists():
        from rattler import VirtualPackage, install, solve

        specs = ["postgresql 18.*", "pgvector >=0.8"]
        records = asyncio.run(solve(["conda-forge"], specs, virtual_packages=VirtualPackage.detect()))
        asyncio.run(install(records, BINARIES, show_progress=False))
    if not folder.exists():
        folder.mkdir(parents=True, mode=0o700)
        if os.geteuid() == 0:
            shutil.chown(folder, "nobody")
        _run(
            "initdb",
            "-D",
            folder,
            "-U",
            "unstarred",
            "-A",
            "trust",
            "-E",
            "UTF8",
            "--locale=C",
            "--locale-provider=builtin",
            "--builtin-locale=C.UTF-8",
        )
    if not (folder / "postmaster.pid").exists():
        _run("pg_ctl", "start", "-D", folder, "-l", folder / "log", "-o", f"-k {folder} -c listen_addresses=''")
    return f"postgres://unstarred@/postgres?host={folder}"


def stop(folder: Path) -> None:
    _run("pg_ctl", "stop", "-D", folder, "-m", "fast")
