"""`arfx doctor`: what works on this machine, and how to mend what doesn't."""

import click


@click.command()
def doctor() -> None:
    """Check OpenGL, the models, the cameras and the virtual camera.

    The exit status is 1 if any of them has a problem.
    """
    from arfx.live.checkup import examine

    healthy = True
    for subject, ok, text in examine():
        verdict = click.style("ok     ", fg="green") if ok else click.style("PROBLEM", fg="red")
        click.echo(f"{verdict}  {subject:<16}" + text.replace("\n", "\n" + " " * 25))
        healthy &= ok
    if not healthy:
        raise SystemExit(1)
