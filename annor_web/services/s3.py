"""Photos in an S3 bucket. They reach users through the site, which checks who may see them."""

import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cached_property
from tempfile import SpooledTemporaryFile
from typing import Any

from boto3.exceptions import Boto3Error
from boto3.s3.transfer import TransferConfig
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError, SSLError
from django.core.files import File
from storages.backends.s3 import S3Storage

from annor_web.services.config import PATIENCE
from indexing.errors import OutageError, RefusedError

_WHO = "The photo storage (S3)"


@contextmanager
def _plain_errors() -> Iterator[None]:
    try:
        yield
    except SSLError as error:
        raise RefusedError(f"{_WHO} has no TLS, or a certificate that cannot be trusted.") from error
    except (ClientError, BotoCoreError, Boto3Error) as error:
        status = error.response["ResponseMetadata"]["HTTPStatusCode"] if isinstance(error, ClientError) else 503
        if status in (401, 403):
            raise RefusedError(f"{_WHO} refused the key or its secret.") from error
        if status in (301, 400, 404):
            raise RefusedError(f"{_WHO} has no such bucket in that region.") from error
        raise OutageError(f"{_WHO} does not answer.") from error


class BucketStorage(S3Storage):
    def __init__(self, **settings: Any) -> None:
        config = Config(
            connect_timeout=PATIENCE,
            read_timeout=10 * PATIENCE,
            retries={"mode": "standard", "total_max_attempts": 2},
            # Not every server that speaks S3 knows Amazon's newer checksums.
            request_checksum_calculation="when_required",
            response_checksum_validation="when_required",
        )
        transfer = TransferConfig(use_threads=False)
        super().__init__(client_config=config, transfer_config=transfer, max_memory_size=25_000_000, **settings)

    @_plain_errors()
    def _open(self, name: str, mode: str = "rb") -> Any:
        """Fetched at once, so that a failure of the network is never taken for a damaged photo.

        In one request, where django-storages makes three.
        """
        client, key = self.connection.meta.client, self._normalize_name(name)
        try:
            body = client.get_object(Bucket=self.bucket_name, Key=key)["Body"]
        except client.exceptions.NoSuchKey as error:
            raise FileNotFoundError(name) from error
        file = SpooledTemporaryFile(self.max_memory_size)  # noqa: SIM115
        with closing(body):
            shutil.copyfileobj(body, file)
        file.seek(0)
        return File(file, name)

    @_plain_errors()
    def _save(self, name: str, content: Any) -> str:
        return str(super()._save(name, content))

    @_plain_errors()
    def exists(self, name: str) -> bool:
        return bool(super().exists(name))

    @_plain_errors()
    def delete(self, name: str) -> None:
        super().delete(name)

    @_plain_errors()
    def probe(self) -> None:
        """To `exists`, a missing bucket looks like a missing file."""
        self._impatient.head_bucket(Bucket=self.bucket_name)

    @cached_property
    def _impatient(self) -> Any:
        config = self.client_config.merge(Config(read_timeout=PATIENCE, retries={"total_max_attempts": 1}))
        where = {"endpoint_url": self.endpoint_url, "verify": self.verify}
        return self._create_session().client("s3", self.region_name, config=config, **where)
