"""The cockpit in a real Chromium. What the simulation did is read from a second connection, or from its recording."""

import numpy as np
import pytest
import robsim
from live_client import wait_for
from playwright.sync_api import expect
from test_live import ARM

GAMEPAD = """
window.pad = { id: "Test pad", index: 0, mapping: "standard", axes: [0, 0, 0, 0],
               buttons: Array.from({ length: 17 }, () => ({ pressed: false, value: 0 })) };
navigator.getGamepads = () => [null, window.pad];
"""
# The mean of each colour, in each half of the 3D view.
COLOURS = """async () => {
    for (const _ of [1, 2, 3]) await new Promise(requestAnimationFrame);
    const view = document.querySelector("#view > canvas");
    const copy = new OffscreenCanvas(view.width, view.height).getContext("2d");
    copy.drawImage(view, 0, 0);
    return [0, 1].map((half) => {
        const { data } = copy.getImageData(half * view.width / 2, 0, view.width / 2, view.height);
        const total = (colour) => data.reduce((sum, level, at) => sum + (at % 4 === colour) * level, 0);
        return [0, 1, 2].map((colour) => 4 * total(colour) / data.length);
    });
}"""


def travel(watcher, begin, end, signal="arm/tool/position"):
    """The change in a signal from holding a control until it has had an effect."""
    start = watcher[signal].copy()
    begin()
    wait_for(lambda: abs(watcher[signal] - start).max() > 0.02)
    end()
    wait_for(lambda: not watcher["arm/controls/rates"].any() and abs(watcher["arm/tool/velocity"]).max() < 1e-5)
    return watcher[signal] - start


def by_key(page, watcher, key, **more):
    return travel(watcher, lambda: page.keyboard.down(key), lambda: page.keyboard.up(key), **more)


def heading(way):
    return pytest.approx(list(way / np.linalg.norm(way)), abs=0.02)


def test_the_keyboard_flies_the_arm_in_each_kind_of_axes(board, scenario):
    page, watcher, served = board(scenario(ARM))
    for key, way in [("w", [1, 0, 0]), ("d", [0, -1, 0]), ("r", [0, 0, 1])]:
        assert heading(by_key(page, watcher, key)) == way
    page.keyboard.press("2")
    assert heading(by_key(page, watcher, "r")) == [0, 0, -1]
    page.keyboard.press("5")
    elbow = watcher["arm/joints/elbow/position"][0]
    assert by_key(page, watcher, "s", signal="arm/joints/waist/position")[0] < 0
    assert watcher["arm/joints/elbow/position"][0] == pytest.approx(elbow, abs=1e-5)
    end = watcher["arm/tool/position"].copy()
    page.close()
    assert served.end() == 0
    run = robsim.Run.load(served.out)
    assert run["arm/tool/position"][-1] == pytest.approx(end, abs=1e-5)
    assert run.summary["teleoperation"]["robots"]["arm"]["control_time"] > 0.8


def test_a_gamepad_a_six_axis_device_and_the_sticks_on_the_screen_fly_it(board, scenario):
    page, watcher, _ = board(scenario(ARM), first_script=GAMEPAD)
    expect(page.locator("#device")).to_have_text("Test pad")

    def by_pad(place, value, **more):
        return travel(watcher, *[lambda own=own: page.evaluate(f"pad.{place} = {own}") for own in (value, 0)], **more)

    assert heading(by_pad("axes[1]", -1)) == [1, 0, 0]
    assert heading(by_pad("buttons[6].value", 0.8)) == [0, 0, -1]
    page.evaluate("pad.axes[2] = -1")
    wait_for(lambda: watcher["arm/tool/velocity"][5] > 0.2)
    page.evaluate("Object.assign(pad, { id: 'Cap', mapping: '', axes: [0, 0, 0, 0, 0, -1] })")
    wait_for(lambda: abs(watcher["arm/tool/velocity"]).max() < 1e-5)
    assert heading(by_pad("axes[0]", 1)) == [0, -1, 0]
    box = page.locator(".stick").nth(1).bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + 8)
    assert heading(travel(watcher, page.mouse.down, page.mouse.up)) == [0, 0, 1]


def test_typing_and_leaving_the_window_fly_nothing(board, scenario):
    page, watcher, _ = board(scenario(ARM))
    page.keyboard.down("a")
    wait_for(lambda: watcher["arm/controls/rates"][1] == 1)
    page.evaluate("dispatchEvent(new Event('blur'))")
    wait_for(lambda: not watcher["arm/controls/rates"].any())
    page.locator("#search").press_sequentially("waist vel")
    page.keyboard.press("Enter")
    expect(page.locator("figcaption").last).to_contain_text("arm/joints/waist/velocity (deg/s)")
    assert watcher.status["phase"] == "running"
    assert not watcher["arm/controls/rates"].any()


def test_a_robot_file_has_sliders_and_reloads_with_its_names_as_text(board, robsim_cli, tmp_path):
    file = tmp_path / "mine.toml"
    file.write_text(text := robsim_cli("list", "arm6").stdout)
    page, watcher, _ = board(file)
    page.get_by_label("elbow").fill("-1")
    expect(page.locator(".joint", has_text="elbow")).to_contain_text("-57.3°")
    assert watcher["arm6/joints/elbow/position"][0] == pytest.approx(-1, abs=1e-3)
    plain = page.evaluate(COLOURS)
    page.click("#inertias")
    assert np.sum(page.evaluate(COLOURS), axis=0)[0] > np.sum(plain, axis=0)[0] + 0.05
    file.write_text(text + "\noops")
    expect(page.locator("#alerts")).to_contain_text("does not load")
    file.write_text(text.replace('"waist"', '"<img src=x onerror=alert(1)>"'))
    expect(page.locator(".joint").first).to_contain_text("<img src=x")
    expect(page.locator(".joint", has_text="elbow")).to_contain_text("-57.3°")
    expect(page.locator("#inertias")).to_have_attribute("aria-pressed", "true")
    assert page.locator("img").count() == 0


def test_the_clock_is_paused_stepped_rewound_and_reset_and_the_report_is_linked(board):
    page, watcher, served = board("pick-and-place")
    watcher.let_pass(1.0)
    page.keyboard.press("Space")
    expect(page.locator("#alerts")).to_contain_text("Paused")
    page.locator("#timeline").fill("0.5")
    expect(page.locator("#clock")).to_have_text("0.500 s")
    page.click("#step")
    expect(page.locator("#clock")).to_have_text("0.501 s")
    page.select_option("#speed", "10")
    page.click("#play")
    expect(page.locator("#alerts")).to_contain_text("every check has passed")
    with page.expect_popup() as report:
        page.click("#report")
    expect(report.value.locator(".viewer canvas")).to_be_visible()
    page.click("#reset")
    expect(page.locator("#clock")).to_have_text("0.000 s")
    assert robsim.Run.load(served.out).summary["passed"]


def test_cameras_stereo_light_and_the_ghost_change_the_picture(board):
    page, watcher, _ = board("delay-alignment", "--set", "teleoperation.delay=3")
    page.keyboard.down("a")
    watcher.let_pass(4.5)
    page.keyboard.press("Space")
    page.keyboard.up("a")
    expect(page.locator("#alerts")).to_contain_text("Paused")
    free = np.array(page.evaluate(COLOURS))
    page.keyboard.press("g")
    assert np.sum(page.evaluate(COLOURS) - free, axis=0)[2] > 0.05
    page.select_option("#camera", "side")
    one = np.array(page.evaluate(COLOURS))
    page.select_option("#stereo", "pair")
    pair = np.array(page.evaluate(COLOURS))
    assert abs(one - free).max() > 1
    assert abs(pair - one).max() > 1
    page.click("#light summary")
    page.get_by_label("Ambient").fill("1")
    assert np.all(page.evaluate(COLOURS) > pair + 1)


def test_thick_fog_fills_a_camera_s_whole_picture_and_leaves_the_free_view_clear(board):
    page, _, _ = board("delay-alignment", "--set", "light.visibility=0.01")
    page.select_option("#camera", "side")
    above = """async () => {
        for (const _ of [1, 2, 3]) await new Promise(requestAnimationFrame);
        const view = document.querySelector("#view > canvas");
        const copy = new OffscreenCanvas(view.width, view.height).getContext("2d");
        copy.drawImage(view, 0, 0);
        return [...copy.getImageData(view.width / 2, view.height / 5, 1, 1).data];
    }"""
    assert page.evaluate(above) == [176, 176, 176, 255]
    page.select_option("#camera", "")
    assert page.evaluate(above) != [176, 176, 176, 255]


def test_a_collision_is_announced_and_its_force_shown(board, scenario):
    wall = "[objects.wall]\nshape.box = [0.4, 0.4, 0.1]\nposition = [0.6, -0.15, -0.2]\nfixed = true\n"
    page, watcher, _ = board(scenario(ARM + wall))
    page.keyboard.down("f")
    expect(page.locator("#alerts")).to_contain_text("arm will touch wall in")
    wait_for(lambda: watcher["arm/links/link6/contact"][2] > 5)
    page.keyboard.up("f")
    expect(page.locator("#alerts")).to_contain_text("arm presses on wall with")
    expect(page.locator("#force output").nth(2)).not_to_have_text("0.0 N")


def test_the_diagnostics_draw_the_blocks_and_send_commands(board, scenario):
    page, watcher, _ = board(scenario(ARM))
    page.click("[data-tab=diagnostics]")
    lookout = page.locator(".block", has_text="Lookout of arm")
    expect(lookout).to_contain_text("10 Hz")
    lookout.click()
    expect(page.locator(".ports div", has_text="warnings/collision_with")).to_contain_text("-1")
    assert page.locator(".diagram path.in").count() > 0
    for command, answer in [
        ("nothing = 1", "there is no signal"),
        ('do = "move_joints", by.waist = 0.2, time = 0.3', "begun"),
    ]:
        page.fill("#command", command)
        page.keyboard.press("Enter")
        expect(page.locator("#answer")).to_contain_text(answer)
    wait_for(lambda: watcher["arm/joints/waist/position"][0] == pytest.approx(0.2))
