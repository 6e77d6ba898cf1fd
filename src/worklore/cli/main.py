"""The command line. A command's module is imported only when that command runs."""

from importlib import import_module

import click

from worklore import __version__
from worklore.common.errors import UsageError, WorkloreError, explain

MODULES = {
    "start": ("start", "init", "uninstall", "doctor", "demo"),
    "entries": ("remember", "list", "edit", "close", "confirm", "forget", "history", "undo"),
    "search": ("search",),
    "recall": ("talks", "show", "why", "brief", "resume", "map", "harvest", "bench"),
    "exchange": ("import", "export"),
    "portfolio": ("today", "pulse", "review", "report"),
    "schedule": ("tick", "schedule"),
    "server": ("serve", "token"),
    "work": ("work", "tidy"),
    "tasks": ("task", "audit"),
    "sync": ("sync",),
    "inbox": ("inbox", "approve", "reject", "suggestions"),
    "projects": ("project",),
    "agents": ("connect", "disconnect", "mcp", "hook"),
    "capture": ("capture", "usage", "worker"),
}
SECTIONS = {
    "Every day": ("today", "inbox", "search", "remember", "resume", "task"),
    "Setting up": ("start", "connect", "doctor", "project", "schedule", "demo", "init", "disconnect", "uninstall"),
    "Reading memory": ("show", "list", "talks", "why", "brief", "map", "history"),
    "Changing memory": ("edit", "close", "confirm", "forget", "undo", "suggestions", "work", "approve", "reject"),
    "All projects at once": ("pulse", "review", "report", "audit", "usage"),
    "Other machines, people and tools": ("sync", "serve", "token", "import", "export"),
    "What otherwise runs by itself": ("capture", "harvest", "tidy", "tick", "bench", "mcp", "hook"),
}


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for names in MODULES.values() for name in names]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        for module, names in MODULES.items():
            if cmd_name in names:
                found = vars(import_module(f"worklore.cli.{module}")).values()
                return next(item for item in found if isinstance(item, click.Command) and item.name == cmd_name)
        return None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, names in SECTIONS.items():
            commands = (self.get_command(ctx, name) for name in names)
            rows = [(f"{each.name:<11}", each.get_short_help_str(formatter.width - 16)) for each in commands if each]
            with formatter.section(title):
                formatter.write_dl(rows)

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (WorkloreError, OSError) as error:
            click.echo(f"worklore: {explain(error)}", err=True)
            status = 2 if isinstance(error, UsageError) else 1
            raise click.exceptions.Exit(status) from None


@click.group(
    cls=Commands, epilog="Example: worklore start ~/code/shop", context_settings={"help_option_names": ["-h", "--help"]}
)
@click.option(
    "--workspace", metavar="DIR", help="The workspace. Default: WORKLORE_WORKSPACE, your config, or ~/worklore."
)
@click.version_option(__version__)
@click.pass_context
def cli(context: click.Context, workspace: str | None) -> None:
    """Project memory for people who run several projects with several AI agents."""
    context.obj = workspace
