import gzip
import json
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

import pytest

from spansite.model.problems import Problem
from spansite.model.results import Result
from spansite.model.spans import RawSpan
from spansite.read import find_inputs, read_chunk, split

DATA = Path(__file__).parents[2] / "data" / "results"


@dataclass
class Read:
    results: list
    spans: list
    problems: list

    def each(self, field):
        return [getattr(result, field) for result in self.results]

    def case(self, case_id):
        return next(result for result in self.results if result.case_id == case_id)

    def trace_of(self, case_id):
        return [span for span in self.spans if span.trace_id == self.case(case_id).trace_id]

    def verdicts(self):
        return dict(Counter(self.each("verdict")))

    def mean(self, metric):
        return fmean(s[metric] for s in self.each("scores") if s.get(metric) is not None)

    def tokens(self, kind):
        return sum(span.attributes.get(f"gen_ai.usage.{kind}_tokens", 0) for span in self.spans)


@pytest.fixture
def read(tmp_path):
    """Save bytes, text or a JSON value as a file, and read it as a build would."""

    def read(content, name="baseline.json", scores=()):
        if not isinstance(content, bytes):
            content = (content if isinstance(content, str) else json.dumps(content)).encode()
        path = tmp_path / name
        path.write_bytes(content)
        (found,) = find_inputs([path], tmp_path / "scratch")
        items = [item for chunk in split(found, tmp_path) for item in read_chunk(chunk, scores)]
        return Read(*([i for i in items if type(i) is kind] for kind in (Result, RawSpan, Problem)))

    return read


@pytest.fixture
def recorded():
    """The bytes of a file that an eval tool wrote."""

    def recorded(name):
        data = (DATA / name).read_bytes()
        return gzip.decompress(data) if name.endswith(".gz") else data

    return recorded
