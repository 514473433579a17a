from pathlib import Path

import click

from annor_web.jobs import QUEUES
from annor_web.startup import set_up


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="0.0.0.0 lets other machines in.")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 picks one.")
@click.option("--workers", type=click.IntRange(0, 256), help="Worker processes.  [default: 2]")
@click.option("--demo", is_flag=True, help="Load a few sample photos, as a dataset that can be removed.")
def serve(host: str, port: int, workers: int | None, demo: bool) -> None:
    """Run the site and its workers."""
    set_up()
    from annor_web import server

    server.serve(host, port, workers, demo)


@click.command()
@click.option(
    "--queue",
    "queues",
    multiple=True,
    type=click.Choice(QUEUES),
    help="Only first tags, keypoints and tiles, or all other jobs. May be repeated.  [default: all]",
)
@click.option(
    "--heartbeat",
    type=click.Path(dir_okay=False, path_type=Path),
    help="A file to touch each second while it can reach its jobs, for a health check.",
)
@click.option("--supervised", is_flag=True, hidden=True)
def worker(queues: tuple[str, ...], heartbeat: Path | None, supervised: bool) -> None:
    """Run one more worker, on this machine or on any that has the same settings."""
    set_up()
    from annor_web.jobs.worker import run_worker

    run_worker(queues or QUEUES, heartbeat, supervised)
