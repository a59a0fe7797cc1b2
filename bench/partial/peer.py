"""Find partial copies with OpenCV's SIFT, FLANN and RANSAC, in a job that bench/partial has written."""

import json
import sys
import time
from collections import Counter
from typing import Any

import cv2
import numpy as np
import numpy.typing as npt

Floats = npt.NDArray[np.float32]

STORED_FEATURES = 256  # twice ours, as OpenCV keeps the strongest and does not spread them
QUERY_FEATURES = 900
CONTRAST = 0.015
NEIGHBOURS = 4
RATIO = 0.8  # of a match's distance to that of the last neighbour
CANDIDATES = 5
LEAST_INLIERS = 6


def describe(grey: Any, count: int) -> tuple[Floats, Floats, float]:
    """Return the places, the RootSIFT descriptors, and the seconds that SIFT took."""
    start = time.perf_counter()
    points, found = cv2.SIFT.create(count, 3, CONTRAST).detectAndCompute(grey, None)
    seconds = time.perf_counter() - start
    rows = np.zeros((0, 128), np.float32) if found is None else np.asarray(found, np.float32)
    rows = np.sqrt(rows / np.maximum(rows.sum(axis=1, keepdims=True), 1)).astype(np.float32)
    return np.array([p.pt for p in points], np.float32).reshape(-1, 2), rows, seconds


class Collection:
    """The features of the stored pictures, in one forest of k-d trees."""

    def __init__(self, paths: list[str]) -> None:
        described = [
            describe(cv2.imread(path, cv2.IMREAD_GRAYSCALE), STORED_FEATURES) for path in paths
        ]
        self.seconds = [d[2] for d in described]
        self.places = np.concatenate([d[0] for d in described])
        self.owners = np.repeat(np.arange(len(paths)), [len(d[0]) for d in described])
        self.rows = np.concatenate([d[1] for d in described])
        self.index = cv2.flann.Index(self.rows, {"algorithm": 1, "trees": 4})

    def search(self, places: Floats, rows: Floats) -> list[int]:
        """Return the pictures with enough matches that one homography explains."""
        if len(rows) == 0:
            return []
        ids, squares = self.index.knnSearch(rows, NEIGHBOURS, params={"checks": 64})
        own, rank = np.nonzero(squares < RATIO**2 * squares[:, -1:])
        theirs = ids[own, rank]
        found = []
        for owner, votes in Counter(self.owners[theirs].tolist()).most_common(CANDIDATES):
            if votes < LEAST_INLIERS:
                break
            pairs = self.owners[theirs] == owner
            _, inliers = cv2.findHomography(
                self.places[theirs[pairs]], places[own[pairs]], cv2.RANSAC, 4.0
            )
            if inliers is not None and inliers.sum() >= LEAST_INLIERS:
                found.append(owner)
        return found


def main(job_path: str) -> None:
    """Print, for each query, what it finds and how long that takes on one thread."""
    cv2.setNumThreads(1)
    with open(job_path, encoding="utf-8") as job_file:
        job = json.load(job_file)
    collection = Collection(job["Stored"])
    answers = []
    for query in job["Queries"]:
        grey: Any = cv2.imread(query["Path"], cv2.IMREAD_GRAYSCALE)
        found: list[int] = []
        features = search = 0.0
        for view in [grey, cv2.flip(grey, 1)] if query["Mirrors"] else [grey]:
            places, rows, seconds = describe(view, QUERY_FEATURES)
            start = time.perf_counter()
            found += collection.search(places, rows)
            search += time.perf_counter() - start
            features += seconds
        answers.append({"Found": found, "Features": features, "Search": search})
    json.dump(
        {"Version": cv2.__version__, "Stored": collection.seconds, "Answers": answers}, sys.stdout
    )


if __name__ == "__main__":
    main(sys.argv[1])
