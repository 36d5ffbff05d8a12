import limber
import pytest
from support import run_limber


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    run_limber("demo", "--out", folder, "--frames", 30)
    return folder / "recording"


@pytest.fixture
def frames(demo):
    """The start of a recording of a rope, with depth."""
    return list(limber.open(demo, end=5))


@pytest.fixture
def rope(demo):
    """Makes a tracker for it."""
    return lambda **options: limber.Tracker("rope", demo / "mask.png", **options)
