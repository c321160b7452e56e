"""The report in a real browser: the system's Chromium, or the one that ROBSIM_CHROMIUM names."""

import json
from pathlib import Path

import pytest
from playwright.sync_api import expect

SCENARIOS = Path(__file__).parent / "data" / "scenarios"

# Counts the pixels of the orange casting in the 3D view, and gives their mean place from the left, from 0 to 1.
FIND_CASTING = """async () => {
    await new Promise(requestAnimationFrame);
    const view = document.querySelector(".viewer canvas");
    const copy = new OffscreenCanvas(view.width, view.height).getContext("2d");
    copy.drawImage(view, 0, 0);
    const { data } = copy.getImageData(0, 0, view.width, view.height);
    let [count, sum] = [0, 0];
    for (let pixel = 0; pixel < data.length / 4; pixel++) {
        const [red, green, blue] = data.subarray(4 * pixel);
        if (red > 120 && red > 1.6 * green && green > 1.5 * blue) [count, sum] = [count + 1, sum + pixel % view.width];
    }
    return [count, sum / count / view.width];
}"""


@pytest.fixture(scope="module")
def run(robsim_cli, tmp_path_factory):
    def run_scenario(scenario, status=0):
        folder = tmp_path_factory.mktemp("run")
        result = robsim_cli("run", scenario, "--out", folder)
        assert result.returncode == status, result.stderr
        return folder

    return run_scenario


@pytest.fixture(scope="module")
def pick_and_place(run):
    return run("pick-and-place")


def slide_to(page, time):
    page.get_by_role("slider").evaluate(
        "(slider, time) => { slider.value = time; slider.dispatchEvent(new Event('input')); }", time
    )


def figure(page, section, title):
    return page.locator(".plots section", has_text=section).locator("figure", has=page.locator("b", has_text=title))


def test_the_verdict_comes_first(visit, pick_and_place):
    page = visit(pick_and_place)
    expect(page.locator("#verdict")).to_contain_text("Passed: all 3 checks hold")
    expect(page.locator("#verdict")).to_be_in_viewport(ratio=1)
    tops = [page.locator(part).first.bounding_box()["y"] for part in ["#verdict", "table", "figure", "#setup"]]
    assert tops == sorted(tops)


def test_the_slider_moves_the_picture_and_the_readouts(visit, pick_and_place):
    page = visit(pick_and_place)
    height = figure(page, "Checks", "The casting ends on the shelf").locator(".readout")
    places = []
    # On the table, lifted by 30 cm and half swung, and on the shelf. The camera has the shelf on its right.
    for time, step, reading in [(0, "Approach", "0.4400 m"), (4, "Swing", "0.7400 m"), (7.1, "Retreat", "0.5900 m")]:
        slide_to(page, time)
        expect(height).to_have_text(reading)
        expect(page.locator(".now")).to_have_text(f"{time:.3f} s{step}")
        pixels, place = page.evaluate(FIND_CASTING)
        assert pixels > 100
        places.append(place)
    assert places[0] + 0.2 < places[1] < places[2]


def test_the_slider_stops_on_the_peaks_in_the_summary(visit, pick_and_place):
    page = visit(pick_and_place)
    joints = json.loads((pick_and_place / "summary.json").read_text(encoding="utf-8"))["robots"]["arm"]["joints"]
    for name in ["waist", "shoulder", "elbow"]:
        slide_to(page, joints[name]["peak_effort_time"])
        value, unit = figure(page, "Joint efforts", name).locator(".readout").inner_text().split()
        assert (abs(float(value)), unit) == (pytest.approx(joints[name]["peak_effort"], rel=1e-3), "N·m")


def test_dragging_on_a_plot_moves_the_slider_which_stays_in_sight(visit, pick_and_place):
    page = visit(pick_and_place)
    plot = figure(page, "Joint reactions", "Torque")
    plot.evaluate("plot => plot.scrollIntoView({ block: 'center' })")
    axes = plot.locator(".axes").bounding_box()
    page.mouse.move(axes["x"] + 0.2 * axes["width"], axes["y"] + 20)
    page.mouse.down()
    for share in [0.2, 0.75]:
        page.mouse.move(axes["x"] + share * axes["width"], axes["y"] + 20)
        assert float(page.get_by_role("slider").input_value()) == pytest.approx(share * 7.1, abs=0.03)
        assert plot.locator(".cursor").bounding_box()["x"] == pytest.approx(axes["x"] + share * axes["width"], abs=2)
    expect(page.get_by_role("slider")).to_be_in_viewport(ratio=1)
    expect(page.locator(".viewer canvas")).to_be_in_viewport(ratio=0.99)


def test_keys_step_and_play(visit, pick_and_place):
    page = visit(pick_and_place)
    page.get_by_role("slider").focus()
    for key, time in [("Shift+ArrowRight", 1), ("ArrowRight", 1.005), ("End", 7.1), ("Shift+ArrowLeft", 6.3)]:
        page.keyboard.press(key)
        expect(page.locator(".time")).to_have_text(f"{time:.3f} s")
    page.keyboard.press("Space")
    expect(page.locator(".time")).to_have_text("7.100 s", timeout=30_000)
    expect(page.locator(".play")).to_have_text("Play")


def test_a_free_base_reads_as_pinocchio_and_mujoco_have_it(visit, run):
    page = visit(run(SCENARIOS / "free-flyer.toml"))
    slide_to(page, 17)
    expect(figure(page, "free base of bus", "Turn from the start").locator(".readout")).to_have_text("8.229 deg")


def test_hostile_names_stay_text(visit, run, scenario):
    name = "<img src=x onerror=console.error(1)><!--<script>'\"&amp;"
    title = "</title></script></svg>" + name
    text = f"""title = {json.dumps(title)}
        robots.{json.dumps(name)}.model = "arm3.urdf"
        forces.{json.dumps(name + "!")} = {{ on = {json.dumps(name + "/flange")}, force = [1, 0, 0] }}
        task = [{{ name = {json.dumps(title)}, do = "wait", time = 0.5 }}]
        checks = [{{ name = {json.dumps(title)}, signal = "world/kinetic_energy", above = 1 }}]
    """
    page = visit(run(scenario(text), status=1))
    assert page.title() == title
    for part in ["h1", "#verdict code", ".step", "figure b", ".flagged td"]:
        expect(page.locator(part).first).to_contain_text(title)
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 2)


def test_without_webgl_the_slider_and_the_plots_work(visit, pick_and_place):
    page = visit(pick_and_place, first_script="HTMLCanvasElement.prototype.getContext = () => null")
    expect(page.locator(".notice")).to_contain_text("WebGL")
    slide_to(page, 7.1)
    expect(page.locator(".readout").first).to_have_text("0.5900 m")


def test_without_javascript_the_plots_are_there(visit, pick_and_place):
    page = visit(pick_and_place, java_script_enabled=False)
    expect(figure(page, "Joint efforts", "shoulder").locator("svg")).to_be_visible()
    expect(page.get_by_role("slider")).to_be_hidden()


def test_a_narrow_screen_needs_no_sideways_scrolling(visit, pick_and_place):
    page = visit(pick_and_place, viewport={"width": 360, "height": 740})
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_a_ring_follows_the_replay_on_each_motors_curve(visit, robsim_cli, tmp_path):
    summary = json.loads(robsim_cli("size", "size-drives", "--out", tmp_path, "--json").stdout)
    page = visit(tmp_path)
    expect(page.locator("figure.duty")).to_have_count(6)
    expect(page.locator("#paste pre")).to_have_text(summary["selection"]["toml"])
    waist, fastest = page.locator("figure.duty .axes").first, summary["robots"]["arm"]["joints"]["waist"]["drive"]
    page.get_by_label("Time", exact=True).fill(str(fastest["checks"]["motor_speed"]["time"]).removesuffix(".0"))
    share = fastest["peak_motor_speed"] / float(waist.get_attribute("data-until"))
    page.wait_for_function(
        "([axes, share]) => Math.abs(parseFloat(axes.firstElementChild.style.left) / 100 - share) < 1e-3",
        arg=[waist.element_handle(), share],
    )


def test_the_timeline_has_lanes_and_shows_a_failure(visit, scenario, robsim_cli, tmp_path):
    never = "{ do = 'wait', name = '<b>Hope', until = { signal = 'arm/tool/position/z', above = 5 }, timeout = 0.5 }"
    steps = f"[{never}, {{ do = 'move_joints', to.waist = 1, time = 2 }}]"
    file = scenario(f"robots.arm.model = 'arm6'\ntask = [{{ do = 'parallel', steps = {steps} }}]")
    assert robsim_cli("run", file, "--out", tmp_path).returncode == 1
    page = visit(tmp_path)
    upper, lower = (own.bounding_box() for own in page.locator(".stripes span").all())
    assert upper["y"] + upper["height"] <= lower["y"] + 0.5
    expect(page.locator(".stripes .failed")).to_have_text("1 <b>Hope")
    expect(page.locator("tr.flagged").first).to_contain_text("timeout of 0.5 s has passed")


def test_the_envelope_can_be_coloured_and_cut(visit, robsim_cli, tmp_path):
    assert robsim_cli("reach", "access-panel", "--cells", 12, "--out", tmp_path).returncode == 0
    page, pictures = visit(tmp_path), set()
    changes = [
        lambda: expect(page.locator("#stills figure")).to_have_count(18),
        lambda: page.select_option(".measure", "Payload"),
        lambda: page.select_option(".axis", "z"),
        lambda: page.fill(".cut", "2"),
        lambda: page.check(".slice"),
    ]
    for change in changes:
        change()
        pictures.add(page.locator(".viewer canvas").screenshot())
    assert len(pictures) == len(changes)
    expect(page.locator(".scale")).to_contain_text("kg")
