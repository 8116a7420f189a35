"""Fetching the datasets that are not bundled, from a server that the tests start."""

import functools
import http.server
import logging
import threading
import zipfile
from pathlib import Path

import pooch
import pytest
from helpers import dataset, write

from mcs_cli import InputError
from mcs_cli.data import bundled
from mcs_cli.io.fetch import fetch

ARFF = "@relation r\n@attribute x real\n@attribute y {a,b}\n@data\n0.123456789,a\n2,b\n3,a\n"


@pytest.fixture
def serve(monkeypatch):
    """Point the two remote datasets at files on a loopback server. Gives their digest."""
    digest = dataset(write("plain.arff", ARFF)).digest
    with zipfile.ZipFile("packed.zip", "w") as packed:
        packed.writestr("inner.arff", ARFF)
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=Path.cwd())
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        address = f"http://127.0.0.1:{server.server_port}"
        zipped = bundled.Remote("", f"{address}/packed.zip", digest, "inner.arff")
        plain = bundled.Remote("", f"{address}/plain.arff", digest)
        monkeypatch.setitem(bundled.REMOTE, "vertebral", zipped)
        monkeypatch.setitem(bundled.REMOTE, "diabetic-retinopathy", plain)
        yield digest
        server.shutdown()


def test_fetched_datasets_are_found_by_name(serve, mcs):
    assert "mcs data fetch" in mcs("data", "show", "vertebral", status=2).err
    mcs("data", "fetch")
    assert dataset("vertebral").digest == dataset("diabetic-retinopathy").digest == serve


def test_changed_or_absent_downloads_are_refused_and_leave_nothing(serve, mcs):
    write("plain.arff", ARFF.replace("3,a", "4,a"))
    Path("packed.zip").unlink()
    message = mcs("data", "fetch", status=2).err
    assert "does not hold the expected values" in message
    assert "cannot fetch" in message
    assert list(Path("fetched").iterdir()) == []


def test_a_run_goes_on_without_a_dataset_that_is_not_fetched(mcs):
    done = mcs("run", write("spec.yaml", "{dataset: [vertebral, iris], member: knn}"))
    assert "not fetched" in done.out
    assert "mcs data fetch" in " ".join(done.out.split())


def test_a_download_is_saved_as_csv_without_chatter_and_then_left_alone(serve):
    pooch.get_logger().setLevel("INFO")
    path = fetch("vertebral")
    assert path.read_bytes() == b"x,class\n0.123456789,a\n2.0,b\n3.0,a\n"
    assert not pooch.get_logger().isEnabledFor(logging.INFO)
    path.write_text("mine")
    assert fetch("vertebral").read_text() == "mine"


def test_a_folder_that_cannot_be_made_is_refused(serve):
    write("fetched", "a file in the folder's place")
    with pytest.raises(InputError, match="cannot write to"):
        fetch("vertebral")
