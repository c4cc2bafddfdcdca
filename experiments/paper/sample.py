"""Passes on a random N lines for each label of the JSON Lines on standard input."""

import json
import random
import sys
from collections import Counter

lines, taken = sys.stdin.buffer.readlines(), Counter[str]()
random.Random(0).shuffle(lines)
for line in lines:
    taken[label := json.loads(line)["label"]] += 1
    if taken[label] <= int(sys.argv[1]):
        sys.stdout.buffer.write(line)
