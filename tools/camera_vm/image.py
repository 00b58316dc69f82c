"""A kernel and an initramfs, from Debian's packages, unpacked and never installed."""

import re
import shlex
import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

_MODULES = {
    "virtio_pci": "",
    "9pnet_virtio": "",
    "9p": "",
    "vivid": "node_types=0x1 num_inputs=1 input_types=0",
    "v4l2loopback": "video_nr=10,11 exclusive_caps=1,1 card_label=arfx,Webcam",
}


def _run(*command: str | Path, cwd: Path | None = None) -> str:
    return subprocess.run(command, cwd=cwd, check=True, stdout=subprocess.PIPE, text=True).stdout


def _dependencies(package: str, prefix: str) -> list[str]:
    return re.findall(rf"Depends: ({prefix}\S+)", _run("apt-cache", "depends", package))


def _unpack(packages: list[str], target: Path) -> None:
    with TemporaryDirectory() as downloads:
        _run("apt-get", "download", "-qq", *packages, cwd=Path(downloads))
        for package in Path(downloads).glob("*.deb"):
            _run("dpkg", "-x", package, target)


def _kernel_tree(folder: Path) -> tuple[Path, str]:
    (image,) = _dependencies("linux-image-amd64", "linux-image-")
    version = image.removeprefix("linux-image-")
    tree = folder / version
    if not (tree / "ready").exists():
        headers = f"linux-headers-{version}"
        _unpack([image, headers, *_dependencies(headers, "linux-(?:headers|kbuild)-")], tree)
        makefile = tree / "usr/src" / headers / "Makefile"
        makefile.write_text(makefile.read_text().replace(" /usr/src", f" {tree}/usr/src"))
        (tree / "ready").touch()
    return tree, version


def _add_loopback(tree: Path, version: str, driver: Path | None) -> None:
    with TemporaryDirectory() as unpacked:
        if driver:
            _run("dpkg", "-x", driver, unpacked)
        else:
            _unpack(["v4l2loopback-dkms"], Path(unpacked))
        (source,) = Path(unpacked).glob("usr/src/v4l2loopback-*")
        print(f"Linux {version}, {source.name}", flush=True)
        _run("make", "-s", "-C", tree / f"usr/src/linux-headers-{version}", f"M={source}")
        shutil.copy(source / "v4l2loopback.ko", tree / "lib/modules" / version)
    _run("/sbin/depmod", "-b", tree, version)


def build(
    folder: Path, driver: Path | None, shares: list[Path], command: list[str]
) -> tuple[Path, Path]:
    """The machine mounts `shares` where they lie here, runs `command` here, and powers off."""
    folder.mkdir(parents=True, exist_ok=True)
    tree, version = _kernel_tree(folder)
    _add_loopback(tree, version, driver)
    root = folder / "initramfs"
    shutil.rmtree(root, ignore_errors=True)
    for name in ("boot", "dev", "etc", "proc", "sys", "tmp"):
        (root / name).mkdir(parents=True)
    for name in ("bin", "lib", "lib64", "sbin"):
        (root / name).symlink_to(f"usr/{name}")
    shutil.copy("/bin/busybox", root / "boot")
    shutil.copy("/etc/ld.so.cache", root / "etc")

    steps = ["mount -t devtmpfs dev /dev", "mount -t proc proc /proc", "mount -t sysfs sys /sys"]
    for module, options in _MODULES.items():
        needed = _run("/sbin/modprobe", "-d", tree, "-S", version, "--show-depends", module)
        for file in map(Path, re.findall(r"^insmod (\S+)", needed, re.MULTILINE)):
            if not (root / "boot" / file.name).exists():
                shutil.copy(file, root / "boot")
                steps.append(f"insmod /boot/{file.name} {options if file.stem == module else ''}")
    for index, share in enumerate(shares):
        place = shlex.quote(str(share))
        mount = f"mount -t 9p -o trans=virtio,cache=loose,msize=512000,ro share{index} {place}"
        steps += [f"mkdir -p {place}", mount]
    lines = [
        "#!/boot/busybox sh",
        *(f"/boot/busybox {step}" for step in steps),
        f"export HOME=/tmp PATH=/usr/bin; cd {shlex.quote(str(Path(__file__).parents[2]))}",
        shlex.join(command),
        "/boot/busybox poweroff -f",
    ]
    (root / "init").write_text("\n".join(lines) + "\n")
    (root / "init").chmod(0o755)
    initrd = folder / "initramfs.cpio"
    _run("sh", "-c", f"find . | cpio --quiet -o -H newc > ../{initrd.name}", cwd=root)
    return tree / f"boot/vmlinuz-{version}", initrd
