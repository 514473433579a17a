import json
import shutil
import subprocess
from typing import Any

import boto3
from botocore.config import Config
from filelock import FileLock

from scripts.servers.server import CACHE, Server, free_port, program

BUCKET = "photos"


class S3(Server):
    """SeaweedFS."""

    setting = "ANNOR_MEDIA_URL"

    def configure(self) -> list[Any]:
        keys = [{"accessKey": "annor", "secretKey": self.password}]
        identity = {"name": "annor", "credentials": keys, "actions": ["Admin", "Read", "Write", "List"]}
        (self.folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
        flags = {"dir": ".", "ip": self.host, "ip.bind": self.host, "s3.config": "s3.json", "s3.port": self.port}
        flags |= {f"{part}.port{kind}": free_port() for part in ("master", "volume", "filer") for kind in ("", ".grpc")}
        flags |= {"s3.port.grpc": free_port(), "s3.port.iceberg": 0, "master.telemetry": "false"}
        flags |= {"s3.localSocket": "s3.sock", "filer.localSocket": "filer.sock"}
        flags |= {"master.volumeSizeLimitMB": 1024, "volume.max": 64, "master.electionTimeout": "1s"}
        return [_weed(), "server", "-s3", *(f"-{name}={value}" for name, value in flags.items())]

    def greet(self) -> None:
        client = boto3.client(
            "s3",
            "us-east-1",
            endpoint_url=f"http://{self.host}:{self.port}",
            aws_access_key_id="annor",
            aws_secret_access_key=self.password,
            config=Config(retries={"total_max_attempts": 1}),
        )
        if not client.list_buckets()["Buckets"]:
            client.create_bucket(Bucket=BUCKET)
        client.put_object(Bucket=BUCKET, Key="greeting", Body=b"hello")

    def url(self, name: str) -> str:
        return f"s3://annor:{self.password}@{BUCKET}/{name}?endpoint=http://{self.host}:{self.port}"


def _weed() -> str:
    advice, folder = "SeaweedFS, or micromamba to fetch it", CACHE / "seaweedfs"
    with FileLock(CACHE / "seaweedfs.lock"):
        if not (shutil.which("weed") or (folder / "bin/weed").exists()):
            create = [program("micromamba", advice), "create", "--quiet", "--yes", "--prefix", folder]
            subprocess.run([*create, "--channel", "conda-forge", "seaweedfs"], check=True, stdout=2)
    return program("weed", advice, folder / "bin")
