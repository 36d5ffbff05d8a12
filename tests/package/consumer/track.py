"""Prints the positions in each frame after the first. Usage: track.py RECORDING MASK OBJECT"""

import sys

import limber

recording, mask, kind = sys.argv[1:]
tracker = limber.Tracker(kind, mask)
for frame in limber.open(recording):
    result = tracker.track(frame)
    for position in result.positions.tolist() if result.frame > 0 else ():
        print(",".join(f"{value:.6f}" for value in position))
