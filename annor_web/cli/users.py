import click

from annor_web.cli import options, output
from annor_web.startup import set_up

ROLES = click.Choice(["admin", "member", "worker"], False)


@click.group()
def user() -> None:
    """Manage accounts."""


@user.command()
@click.argument("name")
@click.option("--role", type=ROLES, default="member")
@options.as_json
def add(name: str, role: str, as_json: bool) -> None:
    """Make an account, and print its API token."""
    set_up()
    from annor_web.accounts.users import add_token, add_user

    made = add_user(name, role)
    _, token = add_token(made, "from annor user add")
    output.emit(
        as_json,
        {"name": made.name, "role": role, "token": token},
        f"Added {made.name} as {role}. The API token is shown only this once:\n{token}\n"
        "To sign in with a browser, get a link from `annor user link`.",
    )


@user.command()
@click.argument("name")
@options.as_json
def link(name: str, as_json: bool) -> None:
    """Print a one-time link with which a user sets a password."""
    set_up()
    from annor_web.accounts.invitations import invite
    from annor_web.accounts.models import User
    from annor_web.server import last_address

    found = User.objects.filter(key=User.key_of(name), is_active=True).first()
    if found is None:
        raise click.ClickException(f"There is no active user “{name}”.")
    url = last_address() + invite(found.role, user=found)[1]
    output.emit(as_json, {"name": found.name, "url": url}, url)


@user.command()
@click.argument("name")
@click.option("--role", type=ROLES)
@click.option("--active/--inactive", default=None, help="An inactive user cannot sign in, and keeps their photos.")
@options.as_json
def change(name: str, role: str | None, active: bool | None, as_json: bool) -> None:
    """Change a user's role, or deactivate or reactivate them."""
    set_up()
    from annor_web.accounts.models import User
    from annor_web.accounts.users import change_user

    found = User.objects.filter(key=User.key_of(name)).first()
    if found is None:
        raise click.ClickException(f"There is no user “{name}”.")
    change_user(found, role, active)
    state = {"name": found.name, "role": found.role, "is_active": found.is_active}
    output.emit(as_json, state, f"{found.name}: {found.role}, {'active' if found.is_active else 'inactive'}.")
