"""Opens every tab in Safari's engine or in Firefox. A script in the page walks them and reports."""

import glob
import json
import os
import queue
import shutil
import signal
import subprocess
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urljoin

import pytest

from semie.app.tabs import TABS

PICTURES = {
    "explore": ".s-tree text",
    "learn": ".s-lesson-picture *",
    "compare": ".s-bench-main .point",
    "questions": ".s-sentence",
    "clusters": ".s-cluster",
}
WALK = """
const faults = [], seen = [];
addEventListener("error", (event) => faults.push(event.message));
addEventListener("unhandledrejection", (event) => faults.push(String(event.reason)));
async function shown(selector) {
  for (let tries = 0; tries < 600; tries++) {
    const found = [...document.querySelectorAll(selector)].find((each) => each.getBoundingClientRect().width);
    if (found) return found;
    await new Promise((done) => setTimeout(done, 100));
  }
}
(async () => {
  for (const [tab, picture] of Object.entries(PICTURES)) {
    (await shown(`[role=tab][data-tab-id=${tab}]`))?.click();
    if (await shown(picture)) seen.push(tab);
    else break;
  }
  faults.push(...[...document.querySelectorAll(".s-error:not([hidden])")].map((each) => each.textContent));
  fetch(REPORT, { method: "POST", mode: "no-cors", body: JSON.stringify({ seen, faults }) });
})();
"""
# Firefox would otherwise ask its maker's hosts for updates and lists. Loopback bypasses a proxy.
NO_OTHER_HOSTS = {"network.proxy.type": 1, "network.proxy.http": "127.0.0.1", "network.proxy.ssl": "127.0.0.1"}


def webkit(profile, port):
    programs = glob.glob("/usr/lib/*/webkit2gtk-4.*/MiniBrowser")
    return programs and shutil.which("xvfb-run") and ["xvfb-run", "-a", programs[0], "--geometry=1300x900"]


def firefox(profile, port):
    settings = NO_OTHER_HOSTS | {"network.proxy.http_port": port, "network.proxy.ssl_port": port}
    (profile / "user.js").write_text("".join(f"user_pref({json.dumps(pair)[1:-1]});\n" for pair in settings.items()))
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    return program and [program, "--headless", "--no-remote", "--profile", str(profile)]


def expect_every_tab(browser, folder, open_with):
    """`open_with` gets the script, and gives the page's address, or its path within `folder`."""
    reports = queue.Queue()

    class Files(SimpleHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            if self.path == "/report":
                reports.put(json.loads(body))
            self.send_response(204)
            self.end_headers()

        def log_message(self, *arguments):
            pass

    files = ThreadingHTTPServer(("127.0.0.1", 0), partial(Files, directory=folder))
    address = f"http://127.0.0.1:{files.server_port}/"
    (profile := folder / "profile").mkdir()
    if not (command := browser(profile, files.server_port)):
        files.server_close()
        pytest.skip(f"needs {browser.__name__}: Debian's firefox-esr, or its webkit2gtk-driver and xvfb")
    url = urljoin(address, open_with(f"const PICTURES = {json.dumps(PICTURES)}, REPORT = '{address}report';{WALK}"))
    threading.Thread(target=files.serve_forever, daemon=True).start()
    environment = os.environ | {"HOME": str(profile)}
    with subprocess.Popen([*command, url], env=environment, start_new_session=True) as process:
        try:
            assert reports.get(timeout=150) == {"seen": list(TABS), "faults": []}
        finally:
            os.killpg(process.pid, signal.SIGKILL)
            files.shutdown()
            files.server_close()
