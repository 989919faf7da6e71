"""Copy what .dockerignore lets through, as `docker build` would: python docker_context.py CHECKOUT TARGET."""

import shutil
import sys
from pathlib import Path

from docker.utils.build import exclude_paths


def main(checkout: Path, target: Path) -> None:
    lines = [line.strip() for line in (checkout / ".dockerignore").read_text("utf-8").splitlines()]
    for name in exclude_paths(str(checkout), [line for line in lines if line and not line.startswith("#")]):
        if (checkout / name).is_file():
            (target / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(checkout / name, target / name)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
