"""Make trained adapters small enough to ship, and put them where the product finds them.

python -m fitting.ranker.pack FOLDER
"""

import argparse
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save_file

from rag.models.catalogue import ADAPTERS, LARGE_JUDGE

LOWER_RANKS = {LARGE_JUDGE.adapter: 8}  # it scores as well as at full rank, at a quarter of the size


def packed(trained: dict[str, np.ndarray], rank: int | None = None) -> dict[str, np.ndarray]:
    """Each matrix's change as its largest singular vectors in int8, with a scale for each. The rest is kept."""
    kept = dict(trained)
    for name in [key.removesuffix(".up") for key in trained if key.endswith(".up")]:
        left, left_part = np.linalg.qr(trained[f"{name}.up"].astype(np.float32))
        right, right_part = np.linalg.qr(trained[f"{name}.down"].astype(np.float32).T)
        turn_left, sizes, turn_right = np.linalg.svd(left_part @ right_part.T)
        up, down = (left @ turn_left)[:, :rank], (turn_right @ right.T)[:rank]
        up_step, down_step = np.abs(up).max(axis=0) / 127, np.abs(down).max(axis=1) / 127
        kept[f"{name}.up"] = np.rint(up / up_step).astype(np.int8, order="C")
        kept[f"{name}.down"] = np.rint(down / down_step[:, None]).astype(np.int8, order="C")
        kept[f"{name}.scale"] = sizes[:rank] * up_step * down_step
    return kept


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", metavar="FOLDER", type=Path)
    for path in parser.parse_args().folder.glob("*.safetensors"):
        save_file(packed(load_file(path), LOWER_RANKS.get(ADAPTERS / path.name)), ADAPTERS / path.name)


if __name__ == "__main__":
    main()
