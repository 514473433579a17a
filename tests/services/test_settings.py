"""A wrong setting is reported by name, and never with its password."""

import socket
import subprocess
from functools import partial

import pytest
import requests
from kombu import Connection

from annor_web.services import config
from indexing import address
from indexing.errors import AnnorError, RefusedError
from indexing.stores import open_store
from scripts.servers.server import free_port, settings_for
from tests.support import Home, Site

READERS = {
    "postgresql": partial(config.database, home=None),
    "redis": partial(config.broker, home=None),
    "s3": config.storage,
    "cassandra": open_store,
}


@pytest.mark.parametrize("scheme", READERS)
@pytest.mark.parametrize(
    "form",
    [
        "{}://me:hunter/2@localhost/0",
        "{}://me:hunter?2@localhost/0",
        "{}://me:hunter2/0",
        "{}:hunter2",
        "{}://me:hunter2@",
    ],
)
def test_a_malformed_url_is_named_and_not_repeated(scheme, form):
    with pytest.raises(AnnorError, match="URL") as raised:
        READERS[scheme](form.format(scheme))
    assert "hunter" not in str(raised.value)


@pytest.mark.parametrize(
    "query", ["consistency=most", "replication=0", "tls=yes", "ca=x", "tls=verify-ca&ca=/none", "x=1"]
)
def test_a_wrong_option_is_refused(query):
    with pytest.raises(AnnorError, match="The index URL"):
        open_store(f"cassandra://localhost/annor?{query}")


@pytest.mark.parametrize(
    ("read", "value"),
    [(config.site_url, "photos.example.org"), (config.site_url, "https://example.org/photos"), (config.proxy, "nginx")],
)
def test_an_address_or_a_proxy_that_could_not_work_is_refused(read, value):
    with pytest.raises(AnnorError, match="ANNOR_"):
        read(value)


def test_celery_gets_an_awkward_password_whole():
    url = config.broker("redis://:p[a]s@s%2F@localhost:7/3", None)["broker_url"]
    assert (Connection(url).password, Connection(url).port, Connection(url).virtual_host) == ("p[a]s@s/", 7, "3")


def test_an_address_is_decoded():
    found = address.read_address("x://a%40b:p@ss%2F@one:1,[::1]/path?k=v", "It", ["x"])
    assert found == address.Address("x", "a@b", "p@ss/", [("one", 1), ("::1", 0)], "path", {"k": "v"})


@pytest.mark.parametrize("scheme", READERS)
def test_a_missing_driver_says_what_to_install(scheme, monkeypatch):
    monkeypatch.setattr(address, "find_spec", lambda module: None)
    with pytest.raises(AnnorError, match=r"not installed.*\[servers\]"):
        READERS[scheme](f"{scheme}://me:secret@localhost/annor")


def test_a_wrong_password_or_bucket_stops_a_start(tmp_path, postgresql, redis, cassandra, s3):
    servers = {"PostgreSQL": postgresql, "Redis": redis, "Cassandra": cassandra, "S3": s3}
    wrong = [
        (name, each.setting, each.url("wrong").replace(each.password, "hunter2")) for name, each in servers.items()
    ]
    wrong.append(("no such bucket", s3.setting, s3.url("wrong").replace("@photos", "@missing")))
    homes = [Home(tmp_path / name, **{setting: url}) for name, setting, url in wrong]
    for (name, *_), process in zip(
        wrong, [home.start("worker", stderr=subprocess.PIPE) for home in homes], strict=True
    ):
        _, said = process.communicate(timeout=60)
        assert (process.returncode, said.count("\n"), name in said, "hunter2" in said) == (1, 1, True, False), said


def test_servers_that_never_answer_are_named_and_only_the_database_stops_the_site(tmp_path, network):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        where = f"127.0.0.1:{silent.getsockname()[1]}"
        lost = Home(tmp_path / "lost", ANNOR_DATABASE_URL=f"postgresql://me:hunter2@{where}/annor")
        failing = lost.start("doctor", stderr=subprocess.PIPE)
        home = Home(
            tmp_path / "home",
            ANNOR_BROKER_URL=f"redis://:hunter2@{where}/0",
            ANNOR_INDEX_URL=f"cassandra://me:hunter2@{where}/annor",
            ANNOR_MEDIA_URL=f"s3://me:hunter2@photos?endpoint=http://{where}",
        )
        with Site(home, "--workers", 0) as site:
            assert requests.get(f"{site.url}/login").ok
        said = site.log.read_text() + failing.communicate(timeout=60)[1]
    assert [name for name in ("(PostgreSQL)", "(Redis)", "(Cassandra)", "(S3)") if name not in said] == [], said
    assert (failing.returncode, "hunter2" in said, "Traceback" in said) == (1, False, False)


def test_cassandra_is_trusted_only_by_its_certificate(cassandra):
    url = f"{cassandra.url('secure')}?replication=1&consistency=all&tls=verify-full"
    assert open_store(f"{url}&ca={cassandra.certificate}").put_first("a", {1: b"x"}) == {1: b"x"}
    with pytest.raises(RefusedError, match="certificate"):
        open_store(url).get("a", [1])


def test_homes_that_start_together_migrate_once_and_cannot_split_the_photos(tmp_path, postgresql):
    database = settings_for("together", postgresql)
    homes = [Home(tmp_path / name, **database) for name in "aab"]
    started = [home.start("user", "add", f"user{n}", stderr=subprocess.PIPE) for n, home in enumerate(homes)]
    said = [process.communicate(timeout=120)[1] for process in started]
    assert [process.returncode for process in started] in ([0, 0, 1], [1, 1, 0]), said
    assert "its photos in another home" in "".join(said)


def test_a_second_database_is_kept_out_of_a_keyspace_until_it_adopts_it(tmp_path, cassandra):
    given = {"ANNOR_INDEX_URL": cassandra.url("owned"), "ANNOR_CACHE": str(tmp_path)}  # No model to try.
    first, second = (Home(tmp_path / name, **given) for name in ("first", "second"))
    assert first.json("datasets", "list") == []
    assert "belongs to another database" in second.run("restore", __file__).stderr
    assert [each["ok"] for each in second.json("doctor", "--adopt") if each["check"] == "index"] == [True]


def test_a_node_that_comes_back_at_another_address_is_found_by_its_name(cassandra):
    store = open_store(cassandra.url("owned"))
    store.put("owner", {1: b"x"})
    old = store._keyspace._connected().cluster
    for host in old.metadata.all_hosts():  # As the driver is left when that address never answers again.
        host.set_down()
    assert (store.get("owner", [1]), old.is_shutdown) == ({1: b"x"}, True)


def test_behind_a_proxy_it_insists_on_https(tmp_path, network):
    home = Home(tmp_path / "home", ANNOR_URL="https://photos.example.org", ANNOR_PROXY="127.0.0.1")
    with Site(home, "--workers", 0, "--port", port := free_port()):

        def ask(path, scheme):
            headers = {"Host": "photos.example.org", "X-Forwarded-Proto": scheme}
            return requests.get(f"http://127.0.0.1:{port}{path}", headers=headers, allow_redirects=False)

        assert ask("/login", "http").headers["Location"] == "https://photos.example.org/login"
        assert ask("/readyz", "http").json()["status"] == "ok"
        secure = ask("/login", "https").headers
        assert ("Secure" in secure["Set-Cookie"], "max-age" in secure["Strict-Transport-Security"]) == (True, True)
