"""The page of a large project, as a real browser lays it out."""

import base64
import itertools
import json
import shutil
import subprocess

import pytest

FLAGS = [
    "--headless",
    "--no-sandbox",
    "--disable-gpu",
    "--disable-background-networking",
    "--disable-component-update",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--hide-scrollbars",
    "--remote-debugging-pipe",
]

# For one element of each kind, the contrast of its text with what is painted behind it (WCAG).
CONTRASTS = """(() => {
  const canvas = new OffscreenCanvas(1, 1).getContext("2d", {willReadFrequently: true});
  const light = colours => {
    for (const colour of colours) { canvas.fillStyle = colour; canvas.fillRect(0, 0, 1, 1); }
    const [r, g, b] = [...canvas.getImageData(0, 0, 1, 1).data].map(value => value / 255)
      .map(value => value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4);
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  const found = {};
  for (const element of document.body.querySelectorAll("*")) {
    const line = [];
    for (let each = element; each; each = each.parentElement) line.unshift(each);
    const kind = line.map(each => each.tagName + "." + each.className).join(" ");
    if (kind in found || ![...element.childNodes].some(node => node.data?.trim())) continue;
    const behind = light(["white", ...line.map(each => getComputedStyle(each).backgroundColor)]);
    const text = light([getComputedStyle(element).color]);
    found[kind] = Math.max(behind, text) / Math.min(behind, text);
  }
  return found;
})()"""

STICKING_OUT = """[...document.querySelectorAll("td, .tag, .text, summary, .diagnostic p")]
  .filter(element => element.checkVisibility())
  .filter(element => element.getBoundingClientRect().right > innerWidth)
  .map(element => element.outerHTML).slice(0, 3)"""

FOLLOW = """(async link => {
  link.click();
  await new Promise(done => setTimeout(done));
  const target = document.querySelector(":target"), {top} = target.getBoundingClientRect();
  return target.checkVisibility() && top >= 0 && top < innerHeight;
})([...document.querySelectorAll("%s")].at(-1))"""


class Browser:
    """Chromium without a window, driven through its DevTools pipe."""

    def __init__(self, profile):
        # It reads descriptor 3 and writes descriptor 4.
        script = 'exec chromium "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1'
        command = ["timeout", "600", "sh", "-c", script, "-", *FLAGS, f"--user-data-dir={profile}"]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.numbers, self.unread, self.session = itertools.count(1), b"", {}
        page = self.ask("Target.createTarget", url="about:blank")
        self.session = self.ask("Target.attachToTarget", **page, flatten=True)
        self.ask("Page.enable")

    def close(self):
        self.process.stdin.close()
        self.process.wait()

    def wait_for(self, key, value):
        while True:
            while b"\0" not in self.unread:
                more = self.process.stdout.read1()
                assert more, "Chromium has ended"
                self.unread += more
            text, self.unread = self.unread.split(b"\0", 1)
            if (message := json.loads(text)).get(key) == value:
                return message

    def ask(self, method, **parameters):
        request = {"id": next(self.numbers), "method": method, "params": parameters} | self.session
        self.process.stdin.write(json.dumps(request).encode() + b"\0")
        self.process.stdin.flush()
        return self.wait_for("id", request["id"])["result"]

    def open(self, path, scheme, width, height=900):
        self.ask(
            "Emulation.setEmulatedMedia",
            features=[{"name": "prefers-color-scheme", "value": scheme}],
        )
        self.ask(
            "Emulation.setDeviceMetricsOverride",
            width=width,
            height=height,
            deviceScaleFactor=1,
            mobile=False,
        )
        self.ask("Page.navigate", url=path.as_uri())
        self.wait_for("method", "Page.loadEventFired")

    def value_of(self, expression):
        answer = self.ask(
            "Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True
        )
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def picture(self):
        return base64.b64decode(self.ask("Page.captureScreenshot")["data"])


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    if not shutil.which("chromium"):
        pytest.skip("needs chromium")
    browser = Browser(tmp_path_factory.mktemp("profile"))
    yield browser
    browser.close()


@pytest.fixture
def page(report, large_sweep, tmp_path):
    assert report(large_sweep, "--html", "page.html").returncode == 1
    return tmp_path / "page.html"


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 390)])
def test_the_page_can_be_read_and_followed(browser, page, scheme, width):
    browser.open(page, scheme, width)
    page.with_suffix(".png").write_bytes(browser.picture())  # to look at after a failure
    background = browser.value_of(
        "getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0]"
    )
    assert (int(background) > 128) == (scheme == "light")
    contrasts = browser.value_of(CONTRASTS)
    assert len(contrasts) > 30
    assert {kind: ratio for kind, ratio in contrasts.items() if ratio < 4.5} == {}
    assert browser.value_of(STICKING_OUT) == []
    for first_screen in "h1", ".figure", ".cause":
        assert browser.value_of(f"document.querySelector('{first_screen}').offsetTop") < 900
    assert browser.value_of(FOLLOW % "td a")
    assert browser.value_of(FOLLOW % ".cause a")
