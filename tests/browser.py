"""Headless Chromium, driven over its DevTools pipe, so that a test can press real keys."""

import html
import json
import os
import re
import shutil
import subprocess
from itertools import count

import pytest

_OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
_KEY_CODES = {"Tab": 9, "Enter": 13, "ArrowDown": 40}


def command(folder):
    if not (browser := shutil.which("chromium")):
        pytest.skip("needs Chromium on PATH")
    options = ["--headless", "--disable-gpu", "--no-first-run", f"--user-data-dir={folder}", *_OFFLINE]
    return [browser, *options, *["--no-sandbox"] * (os.geteuid() == 0)]


class Browser:
    def __init__(self, folder):
        # Chromium reads commands from descriptor 3 and answers on 4.
        shell = ["sh", "-c", 'exec "$@" 3<&0 4>&1 >/dev/null 2>&1', "sh"]
        arguments = [*shell, *command(folder), "--remote-debugging-pipe"]
        self.process = subprocess.Popen(arguments, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.numbers = count(1)
        self.unread = b""
        self.session = {}
        target = self.call("Target.createTarget", url="about:blank")["targetId"]
        self.session = self.call("Target.attachToTarget", targetId=target, flatten=True)
        self.call("Page.enable")
        self.call("Emulation.setFocusEmulationEnabled", enabled=True)

    def close(self):
        self.session = {}
        self._send("Browser.close", {})
        self.process.communicate(timeout=60)

    def _send(self, method, parameters):
        message = {"id": next(self.numbers), "method": method, "params": parameters, **self.session}
        self.process.stdin.write(json.dumps(message).encode() + b"\0")
        self.process.stdin.flush()
        return message["id"]

    def _wait_for(self, key, value):
        while True:
            while b"\0" not in self.unread:
                more = self.process.stdout.read1()
                assert more, "Chromium has ended"
                self.unread += more
            text, _, self.unread = self.unread.partition(b"\0")
            if (message := json.loads(text)).get(key) == value:
                return message

    def call(self, method, **parameters):
        return self._wait_for("id", self._send(method, parameters))["result"]

    def open(self, path, width=1000):
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=800, deviceScaleFactor=1, mobile=False)
        self._send("Page.navigate", {"url": path.as_uri()})
        self._wait_for("method", "Page.loadEventFired")

    def value(self, expression):
        return self.call("Runtime.evaluate", expression=expression, returnByValue=True)["result"].get("value")

    def press(self, key):
        about = {"key": key, "windowsVirtualKeyCode": _KEY_CODES[key]} if key in _KEY_CODES else {"key": key}
        text = {"Enter": "\r"}.get(key, "" if key in _KEY_CODES else key)
        self.call("Input.dispatchKeyEvent", type="keyDown", text=text, **about)
        self.call("Input.dispatchKeyEvent", type="keyUp", **about)


def raw_names(page):
    """The names with an underscore, and the codes of outcomes, that a reader or a screen reader meets in this HTML.

    What is set as code may have them, and so may the name of a file or a dotted config key.
    """
    page = re.sub(r"(?s)<(style|script|code)\b.*?</\1>", " ", page)
    spoken = re.findall(r'(?:alt|aria-label)="([^"]*)"', page)
    text = html.unescape(" ".join([re.sub(r"<[^>]*>", " ", page), *spoken]))
    return set(
        re.findall(r"(?<![\w./])[^\W_]+_\w+(?![\w/]|\.\w)|risks? (?:are those )?of \w+ >?= ", text, re.IGNORECASE)
    )
