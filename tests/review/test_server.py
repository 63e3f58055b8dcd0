"""The real command: whom it lets in, and how it opens a browser."""

import http.client
import json
import os
import pty
import signal
import stat
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect


@pytest.fixture
def command(memory, tmp_path):
    """`fusiform review` at a terminal, with a browser that only writes down what it is given."""
    (home := tmp_path / "home").mkdir()
    os.mkfifo(asked := tmp_path / "asked")
    (opener := tmp_path / "opener").write_text(f'#!/bin/sh\necho "$@" > "{asked}"\n')
    opener.chmod(0o700)
    ours, theirs = pty.openpty()
    process = subprocess.Popen(
        [sys.executable, "-m", "fusiform", "review", "--memory", tmp_path / "memory.db"],
        stdout=theirs,
        env=os.environ | {"HOME": str(home), "BROWSER": str(opener)},
    )
    os.close(theirs)
    with open(ours) as terminal:
        yield process, terminal.readline().strip(), asked.read_text().strip()
        process.kill()
        process.wait()


def test_the_browser_is_opened_and_nobody_else_gets_in(command, window, memory, tmp_path):
    process, address, opened = command
    url, file = urlsplit(address), Path(urlsplit(opened).path)
    # A snap reads the home folder's visible files, and other users read command lines.
    assert file.parent == tmp_path / "home" and not file.name.startswith(".")
    assert stat.S_IMODE(file.stat().st_mode) == 0o600 and url.path.strip("/") not in opened
    page = next(iter(window.pages), None) or window.new_page()
    page.goto(opened)
    expect(page.locator(".tile")).to_have_count(3)
    assert not file.exists()

    def status(method, path, **headers):
        connection = http.client.HTTPConnection("127.0.0.1", url.port)
        body = json.dumps({"seen": [{"faces": [1], "status": "stranger", "who": "stranger-1"}]})
        headers = {"Content-Type": "application/json"} | headers
        connection.request(method, path, body if method == "POST" else None, headers)
        return connection.getresponse().status

    hide, elsewhere = f"{url.path}do/dismiss", ["/", "/face/1", "/x/face/1", f"{url.path}../app.py"]
    assert status("GET", f"{url.path}face/1") == 200
    assert [status("GET", path) for path in elsewhere] == [404] * 4
    assert status("GET", f"{url.path}face/1", Host="other.example") == 400
    assert status("POST", hide, Origin="http://127.0.0.1:1") == 403
    assert status("POST", hide, **{"Content-Type": "text/plain"}) == 415
    assert status("GET", hide) == 404
    assert [one.faces for one in memory.people()] == [4, 3, 2]
    assert status("POST", hide) == 200
    listening = [line.split()[1] for line in Path("/proc/net/tcp").read_text().splitlines()]
    assert f"0100007F:{url.port:04X}" in listening and f"00000000:{url.port:04X}" not in listening

    page.goto(f"http://{url.netloc}/the-secret-of-an-earlier-run/")
    assert page.inner_text("body").startswith("This address is not in use.")
    process.send_signal(signal.SIGINT)
    assert process.wait(30) == 0
