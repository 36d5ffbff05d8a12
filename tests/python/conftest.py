import shutil

import limber
import pytest
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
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


@pytest.fixture(scope="session")
def browser():
    options = webdriver.ChromeOptions()
    offline = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1"
    for flag in ("--headless", "--no-sandbox", "--disable-dev-shm-usage", "--no-proxy-server", offline):
        options.add_argument(flag)
    options.add_argument("--window-size=1200,1400")
    if not shutil.which("chromedriver"):
        pytest.skip("needs chromium-driver")
    service = Service(shutil.which("chromedriver"))
    with webdriver.Chrome(service=service, options=options) as driver:
        yield driver
