"""Real processes in hard places: capped memory, endless input, Ctrl-C."""

import json
import os
import resource
import signal
import struct
import subprocess
import sys
import zlib

import h5py
import pytest
from people import PORTRAIT

from fusiform.jit import kernel

CAP = 2**30
"""Of data. The largest photo that is allowed needs more."""
# Each command runs in one process, which pays for the imports once.
DRIVER = """
import json, sys
from fusiform import cli
for arguments in json.loads(sys.argv[1]):
    sys.argv[1:] = arguments
    try:
        cli.main()
    except SystemExit as stop:
        print(f"\\x00{stop.code}\\0", file=sys.stderr)
"""


def blank_png(side):
    """The header of an RGBA picture, and a little of its data."""

    def chunk(kind, data):
        return (
            struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
        )

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", side, side, 8, 6, 0, 0, 0))
    return (
        b"\x89PNG\r\n\x1a\n"
        + header
        + chunk(b"IDAT", zlib.compress(bytes(999)))
        + chunk(b"IEND", b"")
    )


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
def test_oversized_input_is_refused_by_name_under_a_memory_cap(tmp_path, people_folder):
    (tmp_path / "bomb.png").write_bytes(blank_png(60_000))
    (tmp_path / "heavy.png").write_bytes(blank_png(15_800))
    (tmp_path / "a.jpg").symlink_to(PORTRAIT)
    with h5py.File(tmp_path / "head.h5", "w") as file:
        file.create_dataset("shape/model/mean", (2**33,), "f4", chunks=(1024,))
    (tmp_path / "ict").mkdir()
    for name in ("x.jpg", "x.onnx", "x.mat", "x", "a.jpg.xmp", "ict/generic_neutral_mesh.obj"):
        (tmp_path / name).touch()
        os.truncate(tmp_path / name, 2**33)
    evaluate, fit = ["evaluate", people_folder, "--pairs"], ["fit", "a.jpg", "--out", "head"]
    cases = {
        "bomb.png: over the limit of 250 megapixels": ["find", "bomb.png"],
        "heavy.png: not enough memory": ["find", "heavy.png"],
        "x.jpg: not an image": ["find", "x.jpg"],
        "x.jpg: over the limit of 4 GB": ["scan", "x.jpg", "--memory", "new.db"],
        "x.onnx is over ONNX's limit": ["find", "a.jpg", "--encoder", "x.onnx"],
        "x is not a fusiform model": ["find", "a.jpg", "--encoder", "x"],
        "x is not a fusiform memory": ["people", "--memory", "x"],
        "x is over the limit of 50 MB": [*evaluate, "x"],
        "/dev/zero is over the limit of 50 MB": [*evaluate, "/dev/zero"],
        "a.jpg.xmp: over the limit of 32 MB": ["enroll", "--xmp", "a.jpg", "--memory", "new.db"],
        "x.mat is not a Basel 2009, 2017 or 2019 model: it is over": [
            *fit,
            "--face-model",
            "x.mat",
        ],
        "shape/model/mean is too large": [*fit, "--face-model", "head.h5"],
        "generic_neutral_mesh.obj is over the limit": [*fit, "--face-model", "ict/"],
    }
    finished = subprocess.run(
        [sys.executable, "-c", DRIVER, json.dumps(list(cases.values()), default=str)],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (CAP, CAP)),
    )
    assert finished.returncode == 0, finished.stderr
    outcomes = finished.stderr.split("\0")
    for reason, said, status in zip(cases, outcomes[:-1:2], outcomes[1::2], strict=True):
        assert reason in said
        assert status == "1"


def test_ctrl_c_does_not_wait_for_a_busy_thread(tmp_path):
    code = """if True:
        import signal, time
        from fusiform import cli
        from fusiform import perception

        def stall(*_):
            print("busy", flush=True)
            time.sleep(600)

        perception._faces_in = stall
        # A shell's background jobs inherit an ignored SIGINT.
        signal.signal(signal.SIGINT, signal.default_int_handler)
        cli.main()"""
    command = [
        sys.executable,
        "-c",
        code,
        "encode",
        PORTRAIT,
        PORTRAIT,
        "--out",
        tmp_path / "x.npz",
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        try:
            assert process.wait(60) == 130
        finally:
            process.kill()
        assert b"Traceback" not in process.stderr.read()
    assert not list(tmp_path.iterdir())


def test_kernels_run_with_nowhere_to_cache_them():
    namespace = {}
    exec("def double(x): return 2 * x", namespace)
    assert kernel(namespace["double"])(21) == 42
