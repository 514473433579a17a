"""How long Annor takes to start: its help, one photo's tags, and from a restart to a signed-in member's first page.

python -m benchmarks.start PHOTO [LABEL_STUDIO_PROGRAM]

It uses the installation in ANNOR_HOME. Label Studio restarts on a home of its own, in turn with Annor.
"""

import secrets
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from functools import partial
from pathlib import Path

import psutil
import requests

from annor_web.home import home_folder
from annor_web.startup import set_up
from benchmarks.label_studio import start_label_studio
from scripts.servers.server import free_port
from tests.support import Home, wait_for

ROUNDS = 7


def whole_process(home, *arguments):
    start = time.perf_counter()
    home.run(*arguments).check_returncode()
    return time.perf_counter() - start


def first_page(launch, path, cookies=None):
    port = free_port()

    def answers():
        with suppress(requests.ConnectionError):
            return requests.get(f"http://127.0.0.1:{port}{path}", cookies=cookies, allow_redirects=False).status_code

    start = time.perf_counter()
    process = psutil.Process(launch(port).pid)
    try:
        assert wait_for(answers, 150) == 200
        return time.perf_counter() - start
    finally:
        for each in (*process.children(), process):
            each.kill()
        time.sleep(1)


def main(photo, label_studio=None):
    set_up()
    from django.test import Client

    from annor_web.accounts.users import add_user

    home, client, member = Home(home_folder()), Client(), add_user(f"benchmark {secrets.token_hex(4)}", "member")
    client.force_login(member, "django.contrib.auth.backends.ModelBackend")
    cookies = {name: cookie.value for name, cookie in client.cookies.items()}

    def serve(port):
        return home.start("serve", "--port", port, stdout=subprocess.DEVNULL)

    with tempfile.TemporaryDirectory() as folder:
        timings = {
            "annor --help": partial(whole_process, home, "--help"),
            "annor tag, one photo": partial(whole_process, home, "tag", Path(photo).resolve()),
            "restart to the library page": partial(first_page, serve, "/", cookies),
        }
        if label_studio:
            launch = partial(start_label_studio, label_studio, folder, secrets.token_hex(20))
            timings["Label Studio, to its sign-in page"] = partial(first_page, launch, "/user/login/")
        _, *rounds = ({name: timing() for name, timing in timings.items()} for _ in range(ROUNDS + 1))
    member.delete()
    for name in timings:
        seconds = [each[name] for each in rounds]
        print(f"{name:34} median {statistics.median(seconds):.2f} s, worst of {ROUNDS} {max(seconds):.2f} s")


if __name__ == "__main__":
    main(*sys.argv[1:])
