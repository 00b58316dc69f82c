from itertools import count
from pathlib import Path

import click

from arfx.cli import options


@click.command()
@click.argument("path")
@click.option(
    "--sheet",
    type=options.FILE,
    metavar="OUT.png",
    help="Where an effect's contact sheet goes.  [default: NAME-sheet.png]",
)
@click.option(
    "--map",
    "rig_map",
    type=options.FILE,
    help="A model's rig map.  [default: MODEL.rig.toml, if there is one]",
)
@options.overwrite
def check(path: str, sheet: Path | None, rig_map: Path | None, overwrite: bool) -> None:
    """Check an effect or an avatar's model, with no camera.

    An effect or a look, given as for -e, is validated, drawn over a range of poses and
    expressions, and timed against its budget. For a glTF or VRM model, this shows how it would
    be driven, and its terms of use.
    """
    from arfx.avatar.report import describe
    from arfx.avatar.rig import BUILT_IN, load_rig
    from arfx.gltf.load import MODEL_SUFFIXES
    from arfx.plugin.manifest import FILE_NAME
    from arfx.plugin.params import is_file
    from arfx.plugin.spec import split

    name, _ = split(path)
    is_model = is_file(Path(name)) or name in BUILT_IN or name.lower().endswith(MODEL_SUFFIXES)
    if is_model and not (name.lower().endswith(".toml") or is_file(Path(name, FILE_NAME))):
        if sheet:
            raise click.UsageError(f"--sheet is for effects; try: arfx check avatar:model={path}")
        click.echo(describe(load_rig(Path(path), rig_map)))
    elif rig_map:
        raise click.UsageError("--map is for models")
    else:
        _check_effect(_as_path(name) + path[len(name) :], sheet, overwrite)


def _as_path(name: str) -> str:
    """Unlike -e, this command takes a path. But `check lipstick` must not run a stranger's."""
    from arfx.errors import ArfxError
    from arfx.plugin.catalog import installed_folders
    from arfx.plugin.manifest import FILE_NAME, Package
    from arfx.plugin.params import is_file

    if Path(name).name != name or not is_file(Path(name, FILE_NAME)):
        return name
    installed = (folder for key, folder in installed_folders() if key == name)
    rival = next(installed, Path(name)).resolve() != Path(name).resolve()
    if rival and Package(Path(name)).manifest.python:
        raise ArfxError(
            f"{name} is an installed effect too; to check this folder, name it ./{name}"
        )
    return f"./{name}"


def _check_effect(effect: str, sheet: Path | None, overwrite: bool) -> None:
    from arfx.authoring.check import budget_ms, cost_ms, try_choices, unsupported_blendshapes
    from arfx.authoring.sheet import is_unedited_sheet, rehearse, save_sheet
    from arfx.files import check_output
    from arfx.pipeline import Pipeline

    if sheet and sheet.suffix.lower() != ".png":
        raise click.BadParameter("the name must end in .png", param_hint="--sheet")
    with Pipeline(effect) as pipeline:
        slots = pipeline.effects
        title = slots[0].name if len(slots) == 1 else Path(effect).stem
        names = (Path(f"{title}-sheet{f'-{n}' if n > 1 else ''}.png") for n in count(1))
        sheet = sheet or next(
            name for name in names if not name.exists() or is_unedited_sheet(name)
        )
        overwrite = overwrite or is_unedited_sheet(sheet)
        check_output(sheet, overwrite=overwrite)

        takes = rehearse(pipeline)
        for slot in slots:
            choices = try_choices(slot.spec)
            click.echo(
                f"{slot.name} is valid{f', with each of its {choices} choices' if choices else ''}."
            )
            for problem in unsupported_blendshapes(slot):
                click.secho(f"Warning: {problem}", fg="yellow")
        if not any(take.changed.any() for take in takes.values()):
            click.secho("Warning: it changed nothing in any pose.", fg="yellow")
        save_sheet(
            {caption: take.after for caption, take in takes.items()}, sheet, overwrite=overwrite
        )
        click.echo(f"Contact sheet: {sheet} ({len(takes)} poses)")

        cost, budget = cost_ms(pipeline), sum(map(budget_ms, slots))
        verdict = "within" if cost <= budget else "OVER"
        click.secho(
            f"Cost: {cost:.1f} ms a frame on a 720p close-up, {verdict} the budget of {budget} ms.",
            fg=None if cost <= budget else "yellow",
        )
        if pipeline.needs:
            click.echo(
                f"Besides faces, the tracker works out: {', '.join(sorted(pipeline.needs))}."
            )
