"""Time FAISS's exact range search on signatures that bench/search has written."""

import json
import sys
import time

import faiss
import numpy as np
import numpy.typing as npt

DIMENSIONS = 256


def unit_rows(path: str) -> npt.NDArray[np.float32]:
    """Read int8 signatures as floats of length 1."""
    rows = np.fromfile(path, dtype=np.int8).reshape(-1, DIMENSIONS).astype(np.float32)
    faiss.normalize_L2(rows)
    return rows


def main(rows_path: str, queries_path: str, floor: str, threads: str) -> None:
    """With threads 0, search one query at a time on one thread; else all in batches."""
    index = faiss.IndexFlatIP(DIMENSIONS)
    index.add(unit_rows(rows_path))
    queries = unit_rows(queries_path)
    faiss.omp_set_num_threads(max(int(threads), 1))
    batch = 4096 if int(threads) else 1
    seconds: list[float] = []
    found: list[list[int]] = []
    pairs = 0
    for first in range(0, len(queries), batch):
        start = time.perf_counter()
        _, _, ids = index.range_search(queries[first : first + batch], float(floor))
        seconds.append(time.perf_counter() - start)
        pairs += len(ids)
        if batch == 1:
            found.append(sorted(ids.tolist()))
    build = f"{faiss.__version__} {faiss.get_compile_options().strip()}"
    json.dump({"Build": build, "Seconds": seconds, "Found": found, "Pairs": pairs}, sys.stdout)


if __name__ == "__main__":
    main(*sys.argv[1:])
