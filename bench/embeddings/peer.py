"""Time FAISS's exact search on vectors that bench/embeddings has written."""

import json
import sys
import time

import faiss
import numpy as np


def main(path: str, length: int, queries: int, nearest: int) -> None:
    """Search by the last vectors among the others, one at a time on one thread."""
    vectors = np.fromfile(path, dtype=np.float32).reshape(-1, length)
    faiss.normalize_L2(vectors)
    faiss.omp_set_num_threads(1)
    index = faiss.IndexFlatIP(length)
    index.add(vectors[:-queries])
    seconds: list[float] = []
    found: list[list[int]] = []
    for query in vectors[-queries:]:
        start = time.perf_counter()
        _, ids = index.search(query[None], nearest)
        seconds.append(time.perf_counter() - start)
        found.append(ids[0].tolist())
    build = f"{faiss.__version__} {faiss.get_compile_options().strip()}"
    json.dump({"Build": build, "Seconds": seconds, "Found": found}, sys.stdout)


if __name__ == "__main__":
    main(sys.argv[1], *map(int, sys.argv[2:]))
