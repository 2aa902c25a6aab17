"""What can be known of a git repository. Nothing here writes to one."""

import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

_GIT_SECONDS = 20
_MOST_LOCAL_SOURCES = 3


class Repository(NamedTuple):
    git_dir: Path
    """The one that all its worktrees share."""
    identity: str
    """The same after a move, and for no other folder on this or another machine."""

    @property
    def folder_name(self) -> str:
        name = self.git_dir.name
        return self.git_dir.parent.name if name in (".git", ".bare") else name.removesuffix(".git")

    def stamp(self, *, has_commits: bool) -> str:
        """Changes whenever there may be a new fact: a remote, a deepened clone or a first commit."""
        watched = ["config", "shallow", *([] if has_commits else ["objects", "refs/heads", "reftable"])]
        return ",".join(_file_stamp(self.git_dir / name) for name in watched)


class Facts(NamedTuple):
    """What recognises a repository, the surest first. Only `root:` and `remote:` hold on other machines."""

    facts: list[str]
    stamp: str
    """Empty if git did not answer."""


def enclosing(folder: Path) -> Repository | None:
    """Found as git finds it, but from a few `stat` calls."""
    with suppress(OSError):  # The working folder may have been deleted.
        folder = Path(os.path.realpath(folder))
        for parent in (folder, *folder.parents):
            if repository := at(parent / ".git") or at(parent):
                return repository
    return None


def at(git_dir: Path) -> Repository | None:
    """The repository of a git folder, or of the `.git` file in a worktree or submodule."""
    with suppress(OSError, ValueError):
        if git_dir.is_file():
            git_dir = _pointed_to(git_dir)
        if not (git_dir / "HEAD").exists():
            return None
        if (git_dir / "commondir").exists():
            git_dir = _pointed_to(git_dir / "commondir")
        if not (git_dir / "objects").is_dir():
            return None
        # Inode numbers are reused, so one is paired with the time of something git makes once and leaves.
        made_once = git_dir / "description"
        if not made_once.exists():
            made_once = git_dir / "objects" / "info"
        return Repository(git_dir, f"{git_dir.stat().st_ino:x}-{made_once.stat().st_mtime_ns:x}")
    return None


def learn(repository: Repository, sources_left: int = _MOST_LOCAL_SOURCES) -> Facts:
    """Ask git. A clone of a local folder also takes that folder's facts."""
    facts = [f"local:{repository.identity}"]
    # Taken first, so that a change made while git runs is noticed next time.
    stamps = {has_commits: repository.stamp(has_commits=has_commits) for has_commits in (False, True)}
    # First parents only: history merged in from elsewhere has its own roots.
    roots = _git(
        repository, "rev-list", "--first-parent", "--max-parents=0", "--ignore-missing", "HEAD", "--"
    )
    config = _git(repository, "config", "--local", "--null", "--list")
    if roots is None or config is None:
        return Facts(facts, "")
    cut_off = _shallow_commits(repository)
    facts += [f"root:{root}" for root in roots.split() if root not in cut_off]
    if url := _upstream_url(config):
        facts += _remote_facts(repository, url, sources_left)
    return Facts(facts, stamps[bool(roots)])


def _remote_facts(repository: Repository, url: str, sources_left: int) -> list[str]:
    from hashlib import sha256
    from urllib.parse import unquote

    scheme, is_url, rest = url.partition("://")
    if is_url and scheme != "file":
        host, _, path = rest.partition("/")
    elif not is_url and ":" in url.partition("/")[0] and not Path(url).drive:
        host, _, path = url.partition(":")
    else:
        folder = repository.git_dir.parent / (unquote(rest) if is_url else url)
        source = at(folder / ".git") or at(folder)
        return learn(source, sources_left - 1).facts if source and sources_left else []
    # One repository is reached by several schemes, users and ports.
    host = host.rpartition("@")[2].rsplit(":", 1)[0]
    address = f"{host}/{path.strip('/').removesuffix('.git')}".lower()
    return [f"remote:{sha256(os.fsencode(address)).hexdigest()}"]


def _upstream_url(config: str) -> str | None:
    """The remote it was cloned from or is pushed to. Any other may be an unrelated repository."""
    values = dict(item.partition("\n")[::2] for item in config.split("\0"))
    tracked = (name for key, name in values.items() if key.startswith("branch.") and key.endswith(".remote"))
    return values.get("remote.origin.url") or values.get(f"remote.{next(tracked, '')}.url")


def _shallow_commits(repository: Repository) -> list[str]:
    """These look like roots only because their parents were not fetched."""
    with suppress(OSError):
        return os.fsdecode((repository.git_dir / "shallow").read_bytes()).split()
    return []


def _git(repository: Repository, *arguments: str) -> str | None:
    import subprocess

    # In a git hook, GIT_* variables point at the hook's repository.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    # A partial clone would otherwise fetch what it lacks.
    options = [f"--git-dir={repository.git_dir}", "--no-replace-objects", "-c", "protocol.allow=never"]
    with suppress(OSError, subprocess.SubprocessError):
        done = subprocess.run(
            ["git", *options, *arguments],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            env={**environment, "GIT_NO_LAZY_FETCH": "1"},
            timeout=_GIT_SECONDS,
            check=True,
        )
        return os.fsdecode(done.stdout)
    return None


def _pointed_to(file: Path) -> Path:
    target = os.fsdecode(file.read_bytes()).removeprefix("gitdir: ").rstrip("\r\n")
    return Path(os.path.realpath(file.parent / target))


def _file_stamp(path: Path) -> str:
    try:
        status = path.stat()
    except OSError:
        return "-"
    return f"{status.st_mtime_ns:x}.{status.st_size:x}"
