import sys
from dataclasses import asdict

import click

from annor_web.cli import options, output
from annor_web.startup import set_up


@click.command()
@click.option("--mend", is_flag=True, help="Queue failed photos and those missing from the index again.")
@click.option("--prepare", is_flag=True, help="Download and tune every model now, instead of on its first use.")
@click.option("--adopt", is_flag=True, help="The photos or the index have moved to where the settings now say.")
@options.as_json
def doctor(mend: bool, prepare: bool, adopt: bool, as_json: bool) -> None:
    """Check the installation, and say what to do about anything wrong."""
    set_up(adopt)
    from annor_web import checks
    from annor_web.tagging import drift, trials

    if prepare:
        for shared in trials.NETWORKS:
            output.prepare_model(shared())
    if mend:
        output.prepare_model()
        output.note(f"Mended {output.count(drift.mend(), 'photo')}.")
    findings = checks.run_checks()
    for each in findings:
        output.emit(as_json, asdict(each), f"{'ok  ' if each.ok else 'FAIL'}  {each.check:<9} {each.detail}")
    sys.exit(not all(each.ok for each in findings))
