"""The trainer's station in a real Chromium."""

import numpy as np
from live_client import wait_for
from playwright.sync_api import expect
from student import INCH

COUNT_DRAWINGS = """
window.drawings = 0;
const { drawImage } = CanvasRenderingContext2D.prototype;
CanvasRenderingContext2D.prototype.drawImage = function (...all) { drawings += 1; drawImage.apply(this, all); };
"""


def turn(page, knob, position):
    page.get_by_role("group", name=knob, exact=True).get_by_role("button", name=position, exact=True).click()


def test_a_grapple_is_flown_through_the_pages_own_controls(board):
    page, watcher, _ = board("lesson-grapple", first_script=COUNT_DRAWINGS)
    expect(page.locator("#steps")).to_contain_text("Turn the MODE knob to END EFF")
    for knob, position in [("MODE", "END EFF"), ("BRAKES", "OFF"), ("MODE ENTRY", "ENTER"), ("RATE", "VERNIER")]:
        turn(page, knob, position)
    expect(page.locator(".light.lit")).to_have_text(["END EFF"])
    page.keyboard.down("Shift")
    for axis, keys in [(1, "DA"), (2, "FR"), (0, "WS")]:
        way = np.sign(watcher["trainer/fixture/shift"][axis])
        page.keyboard.down(key := "Key" + keys[int(way < 0)])
        wait_for(lambda axis=axis, way=way: way * watcher["trainer/fixture/shift"][axis] < 1.5 * INCH)
        page.keyboard.up(key)
    page.keyboard.up("Shift")
    expect(page.locator("#steps")).to_contain_text("press CAPTURE")
    # The arm has moved, but no trunnion has.
    assert 0 < page.evaluate("drawings") <= 10
    turn(page, "END EFFECTOR", "CAPTURE")
    page.select_option("#speed", "5")
    expect(page.get_by_role("img", name="RIGID grey", exact=True)).to_be_visible()
    turn(page, "BRAKES", "ON")
    expect(page.locator("#alerts")).to_contain_text("every check has passed")
    assert watcher["trainer/fixture/held"][0] == 1


def test_items_are_typed_a_wrong_one_changes_nothing_and_the_set_up_is_kept(board):
    page, watcher, _ = board("shuttle-arm")
    expect(page.get_by_label("X/PITCH")).to_have_text("-1282.50")
    for entry, error in [("ITEM 18 -900 +12.5 EXEC", ""), ("item 18 -1 +abc", "ILLEGAL ENTRY"), ("8", "")]:
        page.get_by_label("Item entry").fill(entry)
        page.keyboard.press("Enter")
        expect(page.locator("#crt .error")).to_have_text(error)
        expect(page.locator("#crt pre")).to_contain_text("X 18  -900.00  Y 19    12.50")
    wait_for(lambda: watcher["trainer/display/items"][8] == 1)
    page.select_option("#camera", "elbow")
    page.click("#wires")
    page.click("#adjust summary")
    page.get_by_label("Pan", exact=True).fill("20")
    page.click("#adjust .save")
    page.reload()
    expect(page.locator("#wires")).to_have_attribute("aria-pressed", "true")
    page.select_option("#camera", "elbow")
    expect(page.get_by_label("Pan", exact=True)).to_have_value("20")
