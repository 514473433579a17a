import shutil
import signal
import sqlite3
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import psutil
import pytest
import requests

from indexing.networks.siglip import TOKENISER, WEIGHTS
from tests.photos import jpeg, write_folder
from tests.support import Home, Site, wait_for


def jobs(home, where="1"):
    with sqlite3.connect(home.folder / "annor.sqlite3") as db:
        return db.execute(f"SELECT subject, state, attempts, holder FROM jobs_job WHERE kind = 'embed' AND {where}")


def test_a_label_in_one_process_changes_the_next_answer_in_another(home, tmp_path):
    (tmp_path / "new.jpg").write_bytes(jpeg("cat", 2))
    with Site(home, "--workers", 1) as site:
        member = site.user("member")
        photo = member.upload(jpeg("cat"))
        assert "cat" in [each["tag"] for each in member.settled(photo)["tags"]]

        home.run("import", write_folder(tmp_path / "set", {"cat": "quorvex"}, shots=(1,)), "--partial")
        assert member.settled(photo)["tags"][0]["tag"] == "quorvex"

        (imported,) = member.get("/photos?dataset=set").json()["results"]
        member.put(f"/photos/{imported['id']}/tags/plimsk", json={"present": True})
        member.put(f"/photos/{photo}/tags/private", json={"present": True})
        printed = home.run("tag", tmp_path / "new.jpg").stdout
        assert ("plimsk" in printed, "private" in printed) == (True, False)


def test_a_worker_killed_mid_job_loses_and_repeats_nothing(home):
    with Site(home, "--workers", 1) as site:
        member = site.user("member")
        member.settled(member.upload(jpeg("coffee")))
        (worker,) = site.workers()
        worker.suspend()
        photos = [member.upload(jpeg("cat", shot)) for shot in range(12)]

        def caught_in_a_job():
            worker.resume()
            wait_for(lambda: jobs(home, "state = 'running'").fetchall(), pause=0.002)
            worker.suspend()
            return jobs(home, "state = 'running'").fetchall()

        ((victim, *_),) = wait_for(caught_in_a_job)
        worker.kill()

        assert [member.settled(photo)["status"] for photo in photos] == ["ready"] * 12
        rows = jobs(home, f"subject >= {photos[0]} ORDER BY subject").fetchall()
        assert [row[:3] for row in rows] == [(photo, "done", 1 + (photo == victim)) for photo in photos]
        assert [each.pid for each in site.workers()] != [worker.pid]
        assert all(each["ok"] for each in home.json("doctor"))


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_stopping_leaves_no_process_behind(home, how):
    with Site(home, "--workers", 2, "--demo") as site:
        workers = site.workers()
        wait_for(lambda: jobs(home, "state = 'done'").fetchall())
        site.process.send_signal(how)
        assert site.process.wait(120) == (-how if how == signal.SIGKILL else 0)
        wait_for(lambda: not any(each.is_running() and each.status() != "zombie" for each in workers))
    assert len(workers) == 2
    assert "Traceback" not in site.log.read_text()


def test_it_listens_on_loopback_only_and_a_port_in_use_gets_a_plain_message(home):
    with Site(home, "--workers", 0) as site:
        (listener,) = psutil.Process(site.process.pid).net_connections()
        assert listener.laddr.ip == "127.0.0.1"
        assert requests.get(f"{site.url}/healthz").json() == {"status": "ok"}
        assert "ANNOR_URL" in requests.get(site.url, headers={"Host": "elsewhere.example"}).text
        result = home.run("serve", "--port", listener.laddr.port)
        assert (result.returncode, f"Port {listener.laddr.port} is in use" in result.stderr) == (1, True)
        assert requests.get(site.printed(r"link: (\S+)")).ok


class Hub(BaseHTTPRequestHandler):
    """Serves the real weights as the hub would, but pauses partway until `go_on` is set."""

    go_on = threading.Event()

    def do_HEAD(self):
        self.file = {each.name: each for each in (WEIGHTS, TOKENISER)}[self.path.rpartition("/")[2]]
        self.send_response(200)
        self.send_header("Content-Length", self.file.path().stat().st_size)
        self.send_header("ETag", f'"{self.file.sha256}"')
        self.send_header("X-Repo-Commit", self.file.revision)
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        with self.file.path().open("rb") as file:
            for _ in range(4):
                self.wfile.write(file.read(20_000_000))
                self.go_on.wait(0.3)
            self.go_on.wait(60)
            self.connection.sendfile(file, file.tell())

    def log_message(self, *_):
        pass


def test_a_first_start_shows_the_download_fails_plainly_and_can_be_retried(tmp_path, network):
    hub = ThreadingHTTPServer(("127.0.0.1", 0), Hub, bind_and_activate=False)
    hub.server_bind()  # Bound but not listening, so connections are refused for now.
    home = Home(
        tmp_path / "home",
        ANNOR_CACHE=str(tmp_path / "graphs"),
        ANNOR_WEIGHTS="",
        HF_HUB_CACHE=str(tmp_path / "hub"),
        HF_ENDPOINT=f"http://127.0.0.1:{hub.server_port}",
    )
    (tmp_path / "graphs").mkdir()  # Tuning one tower shows as much as tuning both.
    (tmp_path / "graphs" / network.image_tower.path.name).symlink_to(network.image_tower.path)
    with hub, Site(home, "--workers", 1) as site:
        admin = site.user("admin", "admin")
        photo = admin.upload(jpeg("cat"))

        def model():
            return admin.get("/status").json()["model"]

        wait_for(lambda: model()["state"] == "failed", pause=0.2)
        assert "refused" in model()["error"]
        assert admin.get(f"/photos/{photo}").json()["status"] == "waiting"

        hub.server_activate()
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        admin.post("/status/retry")
        wait_for(lambda: model()["done"] > 0)
        assert (model()["state"], model()["total"]) == ("downloading", WEIGHTS.path().stat().st_size)
        Hub.go_on.set()
        wait_for(lambda: model()["state"] == "ready", 300, pause=0.5)
        assert "cat" in [each["tag"] for each in admin.settled(photo)["tags"]]
        hub.shutdown()
    assert ("Traceback" in site.log.read_text(), "Retrying" in site.log.read_text()) == (False, False)
    shutil.rmtree(tmp_path / "hub")
