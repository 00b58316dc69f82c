"""The command group: finds the commands and turns errors into one line."""

import pkgutil
import signal
from importlib import import_module
from typing import Any

import click

from arfx.cli import commands
from arfx.errors import ArfxError


class _Commands(click.Group):
    """Each module in `commands` holds a click command of its own name."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [module.name for module in pkgutil.iter_modules(commands.__path__)]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = getattr(import_module(f"{commands.__name__}.{cmd_name}"), cmd_name)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except ArfxError as error:
            raise click.ClickException(str(error)) from error
        except BrokenPipeError:
            raise  # click ends quietly on this, as `arfx effects | head` should
        except OSError as error:
            where = f"{error.filename}: " if error.filename else ""
            raise click.ClickException(f"{where}{error.strerror or error}") from error


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="arfx")
def main() -> None:
    """Makeup, glasses and avatars for calls and video files. Nothing leaves this machine."""
    # So that `kill` tidies up partial files and devices as Ctrl-C does.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
