"""Decisions in the report and in the cockpit, in a real browser."""

import json

import pytest
import robsim
from live_client import wait_for
from playwright.sync_api import expect
from test_decisions import CELL, CHORES


def test_the_report_shows_plans_firings_and_trees_on_the_timeline(visit, tmp_path):
    summary = robsim.run("autonomous-servicing", out=tmp_path).summary
    page = visit(tmp_path)
    recovery = next(n for n, own in enumerate(summary["decisions"]) if "trees" in own)
    time, entry = summary["decisions"][recovery]["time"], page.locator(f"#decision-{recovery}")
    mark = page.locator(f".lane a[href='#decision-{recovery}']").last
    lane, spot = mark.locator("..").bounding_box(), mark.bounding_box()
    assert (spot["x"] + spot["width"] / 2 - lane["x"]) / lane["width"] == pytest.approx(
        time / summary["duration"], abs=0.003
    )
    expect(page.locator(".decided > .plan").first.locator(".lanes > span")).to_have_count(5)
    expect(entry.locator(".chosen > details > summary").first).to_contain_text("try(25)")
    deeper = entry.get_by_text("try(40)").first
    expect(deeper).to_be_hidden()
    entry.get_by_text("holds").first.click()
    expect(deeper).to_be_visible()
    entry.get_by_text("try(25)").first.click()
    expect(deeper).to_be_hidden()
    entry.locator("button").click()
    expect(page.locator(".transport .time")).to_have_text(f"{time:.3f} s")
    expect(page.locator(".track .decision")).to_have_count(len(summary["decisions"]))


def test_the_text_of_rules_stays_text_in_the_report(visit, scenario, tmp_path):
    name = '"<img src=x onerror=alert(1)></script>"'
    robsim.run(
        scenario(CHORES.format(rules=f"{name} @ true ==> seen({name}), writeln({name}), explain(seen(_)).")),
        out=tmp_path / "out",
    )
    page = visit(tmp_path / "out")
    expect(page.locator(".decided > .remark p").first).to_have_text(name[1:-1])
    expect(page.locator("#decisions img")).to_have_count(0)


def test_an_operator_gives_a_goal_approves_its_plan_and_asks_why(board, scenario, robsim_cli, tmp_path):
    file = scenario(CELL.format(keys="approval = true", rules="", more=""))
    page, watcher, served = board(file)
    line, answer = page.get_by_label("A goal or a question"), page.locator("#executive .answer")

    def say(text, reply):
        line.fill(text)
        line.press("Enter")
        expect(answer).to_contain_text(reply)

    say("put the blok in far", "I did not understand `blok`")
    say("put the block in far", "The goal is in(block, far).")
    expect(page.locator("#executive .plan li")).to_have_text(["pick_up(arm, block, home)", "put_down(arm, block, far)"])
    assert not watcher["arm/tool/velocity"].any()
    page.get_by_role("button", name="Approve").click()
    expect(page.locator("#executive .goal").last).to_contain_text("is reached")
    wait_for(lambda: abs(watcher["block/position"] - [0.2, -0.6, 0.24]).max() < 2e-3)
    say("why is the block not in near?", "there is in(block, far)")
    served.end()
    said = [json.loads(own).get("say") for own in (served.out / "inputs.jsonl").read_text().splitlines()]
    assert [own for own in said if own] == ["put the block in far", "approve"]
    again = robsim_cli("run", file, "--replay", served.out, "--out", tmp_path / "again")
    assert (again.returncode, "no longer those" in again.stderr) == (0, False)
    assert "`in(block, far)` is reached" in again.stdout
