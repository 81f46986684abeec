"""Drives an HTML handout in Chromium, and leaves screenshots beside it.

Usage: browser.py CHROMIUM HANDOUT. The handout must start with two traces of several steps.
"""

import sys
from pathlib import Path
from typing import Literal

from playwright.sync_api import Browser, Page, ViewportSize, sync_playwright

Scheme = Literal["light", "dark"]
SCHEMES: list[Scheme] = ["light", "dark"]
SCREENS: dict[str, ViewportSize] = {
    "projector": {"width": 1920, "height": 1080},
    "phone": {"width": 360, "height": 740},
}
OFFLINE = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
# The least contrast, as WCAG defines it, between any visible text and what is behind it.
LEAST_CONTRAST = """() => {
  const light = colour => {
    const [r, g, b] = colour.match(/[\\d.]+/g).map(part => part / 255)
      .map(part => part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4);
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  const behind = element => {
    const colour = getComputedStyle(element).backgroundColor;
    return colour === "rgba(0, 0, 0, 0)" ? behind(element.parentElement) : colour;
  };
  const texts = document.querySelectorAll("p, p *, h3, h3 *, pre, output, text");
  return Math.min(...[...texts].map(element => {
    const style = getComputedStyle(element);
    const box = element.parentElement.querySelector(":scope > rect");
    const pair = box ? [style.fill, getComputedStyle(box).fill] : [style.color, behind(element)];
    return Math.max(...pair.map(light)) / Math.min(...pair.map(light));
  }));
}"""


def shown(page: Page, trace: int) -> list[int]:
    """The numbers of the steps of a trace that can be seen."""
    steps = page.locator(".derivation").nth(trace).locator("li").all()
    return [number for number, step in enumerate(steps) if step.is_visible()]


def step_through(page: Page) -> None:
    first = page.locator(".derivation").first
    every = list(range(first.locator("li").count()))
    assert len(every) > 3 and shown(page, 0) == [0]
    for key, step in [("ArrowLeft", 0), ("ArrowRight", 1), ("ArrowRight", 2)]:
        page.keyboard.press(key)
        assert shown(page, 0) == [step], key
    for button, step in [("Back", 1), ("Next", 2)]:
        first.get_by_role("button", name=button).click()
        assert shown(page, 0) == [step], button
    for part in ["mark", "svg .changed", "svg .type", ".sentence", "h3"]:
        assert first.locator("li.current").locator(part).first.is_visible(), part
    assert not first.locator(".result").is_visible()
    page.keyboard.press("Shift+ArrowRight")
    assert shown(page, 0) == every[-1:] and first.locator(".result").is_visible()
    page.keyboard.press("ArrowRight")
    page.keyboard.press("ArrowRight")
    assert shown(page, 1) == [1], "the keys go on to the next trace"
    first.get_by_role("button", name="Show all").click()
    assert shown(page, 0) == every
    first.get_by_role("button", name="Show one").click()
    page.keyboard.press("Shift+ArrowLeft")
    page.keyboard.press("ArrowRight")
    assert shown(page, 0) == [1]


def visit(
    browser: Browser, handout: Path, screen: str, scheme: Scheme, has_scripts: bool
) -> None:
    context = browser.new_context(
        viewport=SCREENS[screen], color_scheme=scheme, java_script_enabled=has_scripts
    )
    page, events = context.new_page(), list[str]()
    page.on("request", lambda request: events.append(request.url))
    page.on("pageerror", lambda error: events.append(str(error)))
    page.on("console", lambda message: events.append(message.text))
    page.goto(handout.as_uri())
    if has_scripts:
        step_through(page)
    else:
        assert all(step.is_visible() for step in page.locator("li, .result").all())
        assert page.get_by_role("button").count() == 0
    name = f"{screen}-{scheme}{'' if has_scripts else '-no-scripts'}.png"
    page.screenshot(path=handout.with_name(name))
    assert events == [handout.as_uri()], events
    assert page.locator("script").count() == 1 and page.locator("img, b").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert page.evaluate(LEAST_CONTRAST) >= 4.5
    red = page.evaluate("getComputedStyle(document.body).backgroundColor.match(/\\d+/)")
    assert (int(red[0]) < 128) == (scheme == "dark")
    size = page.evaluate("parseFloat(getComputedStyle(document.body).fontSize)")
    assert size >= (24 if screen == "projector" else 16)
    context.close()


def main() -> None:
    chromium, handout = sys.argv[1], Path(sys.argv[2]).resolve()
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=OFFLINE)
        for screen in SCREENS:
            for scheme in SCHEMES:
                visit(browser, handout, screen, scheme, has_scripts=True)
            visit(browser, handout, screen, "light", has_scripts=False)
        browser.close()


if __name__ == "__main__":
    main()
