"""Builds and runs images with buildah, which needs neither a Docker engine nor a registry."""

import json
import re
import subprocess
from contextlib import suppress
from pathlib import Path

import psutil
import yaml

from testbed.process import Process
from tests.packaging.commands import PYTHON, make_debian, run


class Images:
    """A store of images in a folder."""

    def __init__(self, folder):
        self._folder = folder
        storage = ["--storage-driver=vfs", f"--root={folder}/root", f"--runroot={folder}/run"]
        self.buildah = ["env", "BUILDAH_ISOLATION=chroot", "buildah", *storage]

    def make_base(self, name):
        """Make a stand-in for the Python image, which trusts the same authorities as this machine."""
        authorities = "/usr/local/share/ca-certificates"
        hooks = [f'mkdir -p "$1{authorities}"', f"sync-in {authorities} {authorities}"]
        hooks += ['chroot "$1" update-ca-certificates', f'ln -s /usr/bin/{PYTHON} "$1/usr/local/bin/python3"']
        archive = self._folder / "base.tar"
        slim = ["force-unsafe-io", *(f"path-exclude=/usr/share/{each}/*" for each in ("doc", "locale", "man"))]
        options = [*(f"--customize-hook={hook}" for hook in hooks), *(f"--dpkgopt={each}" for each in slim)]
        make_debian(archive, "--variant=apt", f"--include=ca-certificates,{PYTHON}-venv", *options)
        container = run(*self.buildah, "from", "scratch").strip()
        run(*self.buildah, "add", "--quiet", container, archive, "/")
        run(*self.buildah, "commit", "--quiet", "--rm", container, name)

    def build(self, context, name, **arguments):
        """Build a Dockerfile. Only Docker's own format keeps a health check."""
        given = [f"--build-arg={key}={value}" for key, value in arguments.items()]
        run(*self.buildah, "bud", "--pull-never", "--format=docker", *given, "--tag", name, context)


class Container(Process):
    """A new container, which runs its image's entry point and is removed at the end."""

    def __init__(self, images, image, log, environment, volumes, user=None):
        self._buildah = images.buildah
        self._name = run(*images.buildah, "from", "--pull-never", image).strip()
        self.config = json.loads(run(*images.buildah, "inspect", self._name))["Docker"]["config"]
        self.files = Path(run(*images.buildah, "mount", self._name).strip())
        # buildah would mount the image's own volume and the given one in either order.
        run(*images.buildah, "config", "--volume=/data-", self._name)
        options = [f"--env={key}={value}" for key, value in environment.items()]
        options += [f"--volume={volume}" for volume in volumes] + ([f"--user={user}"] if user else [])
        self._run = [*images.buildah, "run", *options, self._name, "--"]
        super().__init__([*self._run, *self.config["Entrypoint"], *self.config["Cmd"]], log)

    def __exit__(self, *_):
        self.stop()
        run(*self._buildah, "rm", self._name)

    def stop(self):
        """Do as `docker stop` does. buildah itself would kill the agent at once."""
        with suppress(StopIteration, psutil.Error, subprocess.TimeoutExpired):
            self.agent_process().terminate()
            self.popen.wait(10)
        super().stop()

    def execute(self, *command):
        """Do as `docker exec` does."""
        return run(*self._run, *command)

    def health_check(self):
        """Run the image's health check. Raises `CalledProcessError`."""
        return self.execute(*self.config["Healthcheck"]["Test"][1:])

    def agent_process(self):
        """Return the agent's process, below buildah's own."""
        below = psutil.Process(self.popen.pid).children(recursive=True)
        return next(each for each in below if " ".join(each.cmdline()).startswith("/opt/agent/"))


def compose_service(path: Path, variables):
    """Return the file's one service and its secrets, with variables filled in as Compose does."""
    text = re.sub(r"\$\{(\w+):[-?]([^}]*)\}", lambda found: str(variables.get(found[1], found[2])), path.read_text())
    # The base loader, since Compose does not read 1000:10 as a number in base 60.
    project = yaml.load(text, yaml.BaseLoader)
    (service,) = project["services"].values()
    return service, project["secrets"]
