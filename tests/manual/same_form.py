"""Fails unless a sample of JSON has the keys and the types of a real one. Usage: same_form.py SAMPLE REAL"""

import json
import sys
from pathlib import Path


def form_of(value):
    if isinstance(value, dict):
        return {key: form_of(each) for key, each in value.items()}
    if isinstance(value, list):
        return [form_of(value[0])]
    return float if type(value) is int else type(value)


sample, real = (form_of(json.loads(Path(file).read_text().strip().rstrip(","))) for file in sys.argv[1:])
sys.exit(None if sample == real else f"The sample has {sample}\nbut limber writes {real}")
