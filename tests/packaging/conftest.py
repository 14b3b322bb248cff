"""The repository as users get it, and its wheel."""

import sys

import pytest

from testbed import REPOSITORY
from tests.packaging.commands import run


@pytest.fixture(scope="session")
def clone(tmp_path_factory):
    """A repository of the working tree, so that changes not yet committed are tested too."""
    folder = tmp_path_factory.mktemp("clone")
    run("git", "init", "--quiet", folder)
    git = ("git", "-c", "safe.directory=*", "--git-dir", folder / ".git", "--work-tree", REPOSITORY)
    run(*git, "add", "--all")
    run(*git, "-c", "user.name=test", "-c", "user.email=", "-c", "commit.gpgsign=false", "commit", "--message=test")
    run("git", "checkout", "--quiet", ".", cwd=folder)
    return folder


@pytest.fixture(scope="session")
def wheel(clone, tmp_path_factory):
    """Built by way of the source archive, which must therefore be whole too."""
    folder = tmp_path_factory.mktemp("dist")
    run("uv", "build", "--offline", "--quiet", "--python", sys.executable, "--out-dir", folder, clone)
    (wheel,) = folder.glob("*.whl")
    return wheel
