import hashlib
import io
import shutil
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from scipy.io import savemat

from segreplay.datasets import archives, fetch_voc
from segreplay.errors import DatasetError
from tests.datasets.builders import LISTS, photo, read, save, stripes, write, write_voc

VOC, SBD = "VOCdevkit/VOC2012", "benchmark_RELEASE/dataset"


class Handler(BaseHTTPRequestHandler):
    """Serves `server.files` with ranges. Each request first takes one of `server.faults`."""

    def do_GET(self):
        site = self.server
        fault = site.faults.pop(0) if site.faults else None
        start = 0 if fault == "no ranges" else int(self.headers["Range"][6:-1])
        site.requests.append((self.path, start))
        body = site.files[self.path][start:]
        if fault == "hang":
            self.rfile.read()
            return
        if isinstance(fault, int) or not body:
            self.send_error(fault or 416)
            return
        self.send_response(302 if fault == "moved" else 200 if fault == "page" or not start else 206)
        self.send_header("Location", self.path)
        self.send_header("Content-Type", "text/html" if fault == "page" else "application/x-tar")
        if fault != "no length":
            self.send_header("Content-Length", len(body))
        self.end_headers()
        self.wfile.write(body[:100] if fault == "cut" else body)

    def log_message(self, *arguments):
        pass


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    """`s` is in SBD alone, and SBD's train has VOC's validation photo."""
    folder = tmp_path_factory.mktemp("unpacked")
    write_voc(folder / VOC, {"a": stripes(1)}, {"v": stripes(2)})
    write(folder / SBD / "train.txt", "v\ns\n")
    write(folder / SBD / "val.txt", "a\n")
    write(folder / SBD / "inst/a.mat", "instances")
    (folder / SBD / "cls").mkdir()
    for name in "asv":
        save(folder / SBD / f"img/{name}.jpg", photo(name))
        savemat(folder / SBD / f"cls/{name}.mat", {"GTcls": {"Segmentation": np.uint8(stripes(9))}})
    return folder


@pytest.fixture
def site(unpacked, monkeypatch):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.files, server.faults, server.requests = {}, [], []

    def publish(name, top, mode, extra=()):
        packed = io.BytesIO()
        with tarfile.open(fileobj=packed, mode=mode) as tar:
            for member in extra:
                tar.addfile(member, io.BytesIO())
            tar.add(unpacked / top, top)
        server.files[f"/{name}"] = packed.getvalue()
        url, md5 = f"http://127.0.0.1:{server.server_port}/{name}", hashlib.md5(packed.getvalue()).hexdigest()
        archive = getattr(fetch_voc, f"{name}_ARCHIVE")._replace(location=url, md5=md5)
        monkeypatch.setattr(fetch_voc, f"{name}_ARCHIVE", archive)

    server.publish = publish
    publish("VOC", "VOCdevkit", "w")
    publish("SBD", "benchmark_RELEASE", "w:gz")
    monkeypatch.setattr(archives, "BACKOFF_SECONDS", 0)
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


def assert_whole(root, store):
    data = read(root, store)
    assert {record.id: record.drawn for record in data.training} == {"a": {1}, "s": {9}}
    assert {record.id: record.drawn for record in data.validation} == {"v": {2}}


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_both_are_fetched_once_and_train_aug_is_built(site, root, store):
    assert_whole(fetch_voc.fetch_voc(root), store)
    assert (root / VOC / LISTS / "train_aug.txt").read_text() == "a\ns\n"
    assert sorted(path.name for path in root.iterdir()) == ["VOCdevkit", "benchmark_RELEASE"]
    assert [path.name for path in (root / SBD).glob("i*/*")] == ["s.jpg"]
    fetch_voc.fetch_voc(root)
    assert site.requests == [("/VOC", 0), ("/SBD", 0)]


@pytest.mark.parametrize(
    ("faults", "starts"),
    [
        (["cut"] * 7, [0, 100, 200, 300, 400, 500, 600, 700]),
        (["cut", 503, 429, "page"], [0, 100, 100, 100, 100]),
        (["cut", "moved"], [0, 100, 100]),
        (["cut", "no ranges"], [0, 0]),
        (["hang"], [0, 0]),
    ],
)
def test_a_faulty_download_resumes(site, root, store, monkeypatch, faults, starts):
    if "hang" in faults:
        monkeypatch.setattr(archives, "SILENCE_SECONDS", 1)
    site.faults += faults
    assert_whole(fetch_voc.fetch_voc(root), store)
    assert [start for path, start in site.requests if path == "/VOC"] == starts


@pytest.mark.parametrize("faults", [[404], [500] * 5])
def test_a_later_run_resumes(site, root, store, faults):
    site.faults += [None, "cut", *faults]
    with pytest.raises(DatasetError, match=f"/SBD: the download failed .*{faults[0]}.* give a mirror"):
        fetch_voc.fetch_voc(root)
    site.requests.clear()
    assert_whole(fetch_voc.fetch_voc(root), store)
    assert site.requests == [("/SBD", 100)]


def test_an_interrupted_unpacking_repeats_no_download(site, root, store, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(AttributeError):
        patch.delattr(shutil, "copyfileobj")
        fetch_voc.fetch_voc(root)
    assert not (root / VOC).exists()
    assert_whole(fetch_voc.fetch_voc(root), store)
    assert site.requests == [("/VOC", 0), ("/VOC", len(site.files["/VOC"])), ("/SBD", 0)]


def test_a_wrong_checksum_leaves_nothing(site, root):
    site.files["/VOC"] += b"more"
    with pytest.raises(DatasetError, match=f"but that of VOC2012 is {fetch_voc.VOC_ARCHIVE.md5}"):
        fetch_voc.fetch_voc(root)
    assert list(root.iterdir()) == []


@pytest.mark.parametrize("fault", [None, "no length"])
def test_a_download_past_the_limit_is_cut_off(site, root, monkeypatch, fault):
    monkeypatch.setattr(archives, "MAX_BYTES", 1000)
    site.faults.append(fault)
    with pytest.raises(DatasetError, match="over the limit of 1,000 bytes"):
        fetch_voc.fetch_voc(root)
    assert not any(contents(root).values())


def test_no_member_reaches_outside(site, root, tmp_path, store):
    outside = tmp_path / "outside"
    outside.mkdir()
    link = tarfile.TarInfo(f"{VOC}/link")
    link.type, link.linkname = tarfile.SYMTYPE, str(outside)
    files = [f"{VOC}/link/a", f"{VOC}/../../outside/b", f"{outside}/c"]
    site.publish("VOC", "VOCdevkit", "w", [link, *map(tarfile.TarInfo, files)])
    assert_whole(fetch_voc.fetch_voc(root), store)
    assert list(outside.iterdir()) == []


def test_local_archives_are_used_and_kept(site, root, tmp_path, store):
    voc, sbd = tmp_path / "voc.tar", tmp_path / "sbd.tgz"
    voc.write_bytes(site.files["/VOC"])
    with pytest.raises(DatasetError, match=r"sbd\.tgz: no such file"):
        fetch_voc.fetch_voc(root, str(voc), str(sbd))
    sbd.write_bytes(site.files["/SBD"])
    assert_whole(fetch_voc.fetch_voc(root, str(voc), str(sbd)), store)
    assert site.requests == [] and voc.exists() and sbd.exists()


def test_an_existing_voc_gets_only_sbd(site, unpacked, root, store):
    shutil.copytree(unpacked / VOC, root, dirs_exist_ok=True)
    assert_whole(fetch_voc.fetch_voc(root), store)
    assert site.requests == [("/SBD", 0)]


def test_an_existing_augmented_copy_is_left_as_it_is(site, unpacked, root):
    shutil.copytree(unpacked / VOC, root / "VOC2012")
    shutil.copytree(unpacked / VOC / "SegmentationClass", root / "VOC2012/SegmentationClassAug")
    before = contents(root)
    fetch_voc.fetch_voc(root)
    assert contents(root) == before and site.requests == []
