import json
import shutil
import subprocess
import sys

import pytest
from playwright.sync_api import sync_playwright


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def serve():
    """Start `fusiform review` on a memory, and return its address."""
    servers = []

    def serve(memory):
        command = [sys.executable, "-m", "fusiform", "review", "--memory", memory, "--json"]
        servers.append(subprocess.Popen(command, stdout=subprocess.PIPE))
        return json.loads(servers[-1].stdout.readline())["url"]

    yield serve
    for server in servers:
        server.kill()
        server.communicate()
