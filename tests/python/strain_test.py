"""A patch's outputs, for a specimen that is stretched by a known amount. Chromium opens the report."""

import base64
import pickle
from xml.etree import ElementTree

import limber
import numpy as np
import pandas
import pytest
from selenium.webdriver.support.select import Select
from support import errors_in, run_limber, text_of

BOX = (30, 30, 180, 120)
HOLE = (170, 90)
STRETCHES = (1, 1.01, 1.02, 1.04)
GREEN = (STRETCHES[-1] ** 2 - 1) / 2


def specimen(stretch):
    """A sum of waves with a dark hole, stretched along u from the image's left edge."""
    v, u = np.mgrid[:180, :240]
    u = u / stretch
    waves = np.random.default_rng(0).uniform(-0.7, 0.7, (60, 3))
    grey = 128 + 7 * sum(np.sin(a * u + b * v + 9 * c) for a, b, c in waves)
    grey = 10 + (grey - 10) * np.clip(np.hypot(u - HOLE[0], v - HOLE[1]) / 3 - 8, 0, 1)
    return limber.Frame(np.clip(grey, 0, 255).round().astype(np.uint8))


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    folder = tmp_path_factory.mktemp("strain")
    writer = limber.RecordingWriter(folder / "in")
    for stretch in STRETCHES:
        writer.write(specimen(stretch))
    lines = "--extensometer 50,60,130,60 --extensometer 60,40,60,140 --line-cut 40,90,205,90"
    flags = f"--object patch --box 30,30,180,120 --pixel-size 50um --gauge 2mm --video {lines}"
    run_limber("track", folder / "in", *flags.split(), "--out", folder / "out")
    return folder / "out"


def colour_at(browser, u, v):
    """Of the overlay, once it is painted, at a pixel of the frame."""
    return browser.execute_async_script(
        """const [u, v, done] = arguments, canvas = byId("overlay");
        const zoom = Math.min(canvas.width / scene.width, canvas.height / scene.height);
        const [x, y] = [[canvas.width, u - scene.width / 2], [canvas.height, v - scene.height / 2]]
          .map(([side, offset]) => side / 2 + zoom * offset);
        const picture = new Image();  // It loads after the one that the page waits for.
        const colour = () => [...canvas.getContext("2d").getImageData(x, y, 1, 1).data];
        picture.onload = () => setTimeout(() => done(colour()), 200);
        picture.src = `data:image/jpeg;base64,${samples[0].picture}`;""",
        u,
        v,
    )[:3]


def test_the_table_has_every_measure_of_strain_in_pixels_and_metres(result):
    table = limber.read_tables(result).strain.query("frame == 3")
    measured, blank = table[table.state == "measured"], table[table.state == "blank"]
    assert len(measured) > 100 and len(blank) > 3 and blank.e_uu.isna().all() and blank.du.notna().all()
    wanted = dict(e_uu=GREEN, e_1=GREEN, e_2=0, log_uu=np.log(1.04), von_mises=np.log(1.04) * 2 / 3**0.5)
    assert measured[list(wanted)].median().to_dict() == pytest.approx(wanted, abs=2e-4)
    assert np.allclose(measured.du_m, 50e-6 * measured.du, atol=1e-8)
    assert np.allclose(measured.gauge_m, 0.002, rtol=0.03)


def test_extensometers_and_line_cuts(result):
    along, across = pandas.read_csv(result / "extensometers.csv").query("frame == 3").itertuples()
    assert (along.strain, along.log_strain, across.strain) == pytest.approx((0.04, np.log(1.04), 0), abs=2e-4)
    assert (along.length_m, along.elongation) == pytest.approx((80 * 1.04 * 50e-6, 3.2), rel=0.005)
    cut = pandas.read_csv(result / "line_cuts.csv").query("frame == 3")
    assert cut.distance_m.max() == pytest.approx(165 * 50e-6)
    assert cut[abs(cut.first_u - HOLE[0]) < 15].du.isna().all()
    assert np.allclose(cut[cut.first_u < 135].du, 0.04 * cut[cut.first_u < 135].first_u, atol=0.02)


@pytest.mark.parametrize(
    "lines, problem",
    [
        (dict(extensometers=[(50, 90, *HOLE)]), "has no texture"),
        (dict(extensometers=[(50, 90, 50, 90)]), "two different pixels"),
        (dict(line_cuts=[(5, 5, 200, 5)]), "crosses no texture"),
        (dict(line_cuts=[(5, 5, 1e12, 5)]), "no line in the frame"),
    ],
)
def test_a_line_that_cannot_be_measured_is_refused(lines, problem, tmp_path):
    with pytest.raises(limber.InputError, match=problem):
        limber.write_result(tmp_path / "out", limber.Tracker("patch", box=BOX), [specimen(1)], **lines)
    assert not (tmp_path / "out").exists()


def test_the_vtu_file_and_python_have_the_same_field(result):
    arrays = {
        array.get("Name"): np.frombuffer(base64.b64decode(array.text)[8:], np.float32)
        for array in ElementTree.parse(result / "meshes/000003.vtu").iter("DataArray")
        if array.get("type") == "Float32"
    }
    tracker = limber.Tracker("patch", box=BOX, pixel_size_m=50e-6, gauge_px=40)
    last = [tracker.track(specimen(stretch)) for stretch in STRETCHES][-1]
    field = last.field
    first_u, first_v = arrays["Points"].reshape(-1, 3).T[:2] - (arrays["du"], arrays["dv"])
    assert np.allclose(arrays["du"], 0.04 * first_u, atol=0.1)
    rows, columns = (np.round((first - first.min()) / 4).astype(int) for first in (first_v, first_u))
    assert np.allclose(field["first_u"][rows, columns], first_u, atol=1e-3)
    for name in field.keys() - {"state", "first_u", "first_v"}:
        assert np.allclose(field[name][rows, columns], arrays[name], atol=1e-6, equal_nan=True), name
    assert set(field["state"].flat) == {"measured", "blank"}
    assert pickle.loads(pickle.dumps(last)) == last


def test_a_blank_region_is_said_to_be_so(tmp_path):
    noise = np.random.default_rng(0).normal(120, 2, (3, 180, 240)).astype(np.uint8)
    limber.write_result(tmp_path, limber.Tracker("patch", box=BOX), map(limber.Frame, noise))
    assert "100% of the patch has too little texture" in (tmp_path / "summary.json").read_text()
    assert limber.read_tables(tmp_path).strain.e_uu.isna().all()


def test_the_report_maps_the_field_and_plots_the_lines(result, browser):
    browser.get((result / "report.html").as_uri())
    assert text_of(browser, "position").startswith("frame 3")
    Select(browser.find_element("id", "quantity")).select_by_value("du")
    browser.find_element("id", "fixed").click()
    (least, unit), (most, _) = (text_of(browser, end).split() for end in ("least", "most"))
    assert unit == "µm" and (float(least), float(most)) == pytest.approx((63, 415), abs=4)
    dark, light, hole = (colour_at(browser, u, v) for u, v in ((38, 110), (212, 45), (177, 80)))
    assert dark[2] > 100 > dark[1] and light[1] > 200 > light[2] and max(hole) < 30
    plots = text_of(browser, "plots")
    assert "Extensometer strain\n4 %" in plots and "Displacement along u along the line cuts, µm" in plots
    assert not errors_in(browser)


def test_the_report_maps_the_strain_of_a_cloth(tmp_path, browser):
    run_limber("demo", "--object", "cloth", "--out", tmp_path, "--frames", 12)
    browser.get(next(tmp_path.rglob("report.html")).as_uri() + "#11")
    assert text_of(browser, "most").endswith("%") and 0 < float(text_of(browser, "most").split()[0]) < 30
    strains = browser.execute_script(
        "return triangleStrains([[0, 0, 0], [1, 0, 0], [1, 1, 0]], [[5, 0, 0], [5, 0, 2], [5, 0.5, 2]])"
    )
    assert strains == pytest.approx(dict(e_1=1.5, e_2=-0.375))
    assert not errors_in(browser)


def test_the_overlay_video_plays_in_a_browser(result, browser):
    browser.get((result / "overlay.mp4").as_uri())
    played = browser.execute_async_script(
        """const done = arguments[0], video = document.querySelector("video");
        video.onended = () => done([video.videoWidth, video.duration]);
        video.onerror = () => done(null);
        Object.assign(video, { muted: true, currentTime: 0 }).play();"""
    )
    assert played == pytest.approx([960, 4 / 30], abs=0.01)


def test_displacement_counts_from_the_reference_in_any_part_of_a_run(tmp_path):
    tracker = limber.Tracker("patch", box=BOX, points=[(100, 60), HOLE])
    results = [tracker.track(specimen(stretch)) for stretch in STRETCHES[:3]]
    assert np.allclose(limber.to_pandas(results[2:]).strain.du, [2, 3.4], atol=0.3)
    limber.write_result(tmp_path, tracker, [specimen(STRETCHES[3])])
    assert np.allclose(pandas.read_csv(tmp_path / "strain.csv").du, [4, 6.8], atol=0.3)


def test_a_gauge_smooths_the_strain_and_leaves_the_displacement():
    """A band of strain, whose flanks a mean over 100 pixels would draw together."""
    v, u = np.mgrid[:180, :240]
    waves = np.random.default_rng(0).uniform(-0.7, 0.7, (60, 3))
    places = np.linspace(-9, 249, 2000)
    frames = [
        limber.Frame((128 + 4 * sum(np.sin(a * first + b * v + 9 * c) for a, b, c in waves)) / 255)
        for first in (u, np.interp(u, places + np.tanh((places - 120) / 15), places))
    ]
    tracker = limber.Tracker("patch", box=BOX, points=[(100, 90), (120, 90)], gauge_px=100)
    field = [tracker.track(frame) for frame in frames][-1].point_field
    assert field["du"][0] == pytest.approx(np.tanh(-20 / 15), abs=0.03)
    assert field["e_uu"][1] == pytest.approx(2 / 100, rel=0.3)
    assert field["gauge"][1] == pytest.approx(100, rel=0.05)


def test_a_video_with_loss_is_warned_of(result, tmp_path):
    flags = ["--object", "patch", "--box", "40,40,80,80", "--out", tmp_path]
    run_limber("track", result / "overlay.mp4", *flags)
    assert "compressed with loss" in (tmp_path / "summary.json").read_text()
    assert "compressed with loss" not in (result / "summary.json").read_text()


def test_smoothed_points_and_their_displacements_agree():
    frames = [specimen(stretch) for stretch in (1, 1.02, 1.01, 1.04, 1.03)]
    tables = limber.to_pandas(limber.track_and_smooth(frames, "patch", box=BOX, points=[(100, 60), HOLE]))
    moves = tables.points.u - tables.points.groupby("id").u.transform("first")
    assert np.allclose(tables.strain.du, moves, atol=1e-5, rtol=0)
