"""Boot a Debian kernel with real camera drivers and run tools/camera_vm/checks.py in it.

    sudo apt install qemu-system-x86 busybox-static kmod cpio gcc make libelf1 ffmpeg
    python -m tools.camera_vm

It needs x86-64 Debian, but neither root nor KVM. Emulation is slow: it shows behaviour, not speed.
"""

import subprocess
import sys
from pathlib import Path

import click
from platformdirs import user_cache_path

from arfx.models import store
from tools.camera_vm.image import build

CHECKOUT = Path(__file__).parents[2]
PASSED = "All camera checks passed."


@click.command(help=__doc__)
@click.option(
    "--driver",
    type=click.Path(exists=True, dir_okay=False, resolve_path=True, path_type=Path),
    help="A v4l2loopback-dkms .deb to test in place of this system's.",
)
@click.argument("checks", nargs=-1)
def main(driver: Path | None, checks: tuple[str, ...]) -> None:
    for model in store.DEFAULT_MODELS:
        store.load(model)
    models = store.download_folder()
    wanted = {Path(each) for each in ("/usr", "/etc/alternatives", sys.base_prefix, sys.prefix)}
    wanted |= {CHECKOUT, models}
    shares = sorted(path for path in wanted if not wanted.intersection(path.parents))
    command = ["env", f"ARFX_MODELS={models}", sys.executable, "-m", "tools.camera_vm.checks"]
    folder = user_cache_path("arfx", appauthor=False) / "camera-vm"
    kernel, initrd = build(folder, driver, shares, [*command, *checks])
    # With the newest CPU model, Mesa crashes on an emulated AVX2 instruction.
    qemu = [
        "qemu-system-x86_64",
        "-accel",
        "tcg,thread=multi",
        "-cpu",
        "Nehalem",
        "-smp",
        "2",
        "-m",
        "3G",
    ]
    qemu += ["-nic", "none", "-no-reboot", "-display", "none", "-serial", "stdio"]
    qemu += ["-kernel", str(kernel), "-initrd", str(initrd)]
    qemu += ["-append", "console=ttyS0 quiet loglevel=1 panic=-1"]
    for index, path in enumerate(shares):
        options = f"mount_tag=share{index},security_model=none,readonly=on,multidevs=remap"
        qemu += ["-virtfs", f"local,path={str(path).replace(',', ',,')},{options}"]
    passed = False
    with subprocess.Popen(
        qemu, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True, errors="replace"
    ) as machine:
        assert machine.stdout
        for line in machine.stdout:
            print(line, end="", flush=True)
            passed = passed or line.startswith(PASSED)
    sys.exit(0 if passed else 1)


if __name__ == "__main__":
    main()
