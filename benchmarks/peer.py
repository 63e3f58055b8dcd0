"""The fastest peer, YuNet + SFace in OpenCV, doing the job of `fusiform encode`.

    python benchmarks/peer.py MODELS OUT.npz [--main-face] [--min-face PIXELS] PHOTO...

It gets its best set-up: one pair of networks per core, each on one thread.
"""

import argparse
import os
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cv2
import numpy as np

YUNET = "face_detection_yunet_2023mar_int8bq.onnx"
SFACE = "face_recognition_sface_2021dec_int8bq.onnx"
PUBLISHED_THRESHOLD = 0.363
YUNET_FACE = 24
"""The narrowest face that YuNet finds reliably, in pixels."""


def prepare(models, folder):
    """Copy the networks, without the weights listed as inputs that make OpenCV refuse SFace."""
    import onnx

    network = onnx.load(Path(models) / SFACE)
    for weight in [entry for entry in network.graph.input if entry.name != "data"]:
        network.graph.input.remove(weight)
    onnx.save(network, Path(folder) / SFACE)
    (Path(folder) / YUNET).write_bytes((Path(models) / YUNET).read_bytes())


class Finder:
    def __init__(self, models):
        cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_ERROR)
        self.yunet = cv2.FaceDetectorYN.create(f"{models}/{YUNET}", "", (250, 250), 0.8)

    def find(self, image, min_face):
        """Rows of a box, five landmarks and a score, from no more pixels than `min_face` needs."""
        shrink = max(min_face / YUNET_FACE, 1)
        if shrink > 1:
            image = cv2.resize(
                image, None, fx=1 / shrink, fy=1 / shrink, interpolation=cv2.INTER_AREA
            )
        self.yunet.setInputSize(image.shape[1::-1])
        faces = self.yunet.detect(np.ascontiguousarray(image))[1]
        return np.empty((0, 15)) if faces is None else faces * np.r_[[shrink] * 14, 1].astype("f4")


class Networks:
    def __init__(self, models):
        self.finder = Finder(models)
        self.encoder = cv2.FaceRecognizerSF.create(f"{models}/{SFACE}", "")

    def see(self, photo, main_face=False, min_face=None):
        """A list of (box, unit signature). The main face is the most central.

        Given `min_face`, it decodes and searches no more pixels than such a face needs.
        """
        image, reduction = read(photo, min_face)
        faces, size = list(self.finder.find(image, (min_face or 0) / reduction)), image.shape[1::-1]
        faces.sort(key=lambda face: np.linalg.norm(2 * face[:2] + face[2:4] - size))
        rows = []
        for face in faces[:1] if main_face else faces:
            signature = self.encoder.feature(self.encoder.alignCrop(image, face))[0]
            rows.append((face[:4], signature / np.linalg.norm(signature)))
        return rows


def read(photo, min_face):
    """The pixels, halved for as long as the narrowest face keeps 48 of them, and that reduction."""
    reduction = 2 ** int(np.clip(np.log2((min_face or 48) / 48), 0, 3))
    if isinstance(photo, np.ndarray):
        return photo, 1
    if str(photo).endswith(".heic"):
        from PIL import Image

        return np.asarray(Image.open(photo).reduce(reduction))[..., ::-1].copy(), reduction
    flag = getattr(cv2, f"IMREAD_REDUCED_COLOR_{reduction}", cv2.IMREAD_COLOR)
    return cv2.imread(str(photo), flag), reduction


def five_a_second(video):
    capture = cv2.VideoCapture(str(video))
    every, index = round(capture.get(cv2.CAP_PROP_FPS) / 5), 0
    while capture.grab():
        if index % every == 0:
            yield capture.retrieve()[1]
        index += 1


def dlib_signatures(photo):
    import face_recognition

    image = face_recognition.load_image_file(photo)
    return face_recognition.face_encodings(image, face_recognition.face_locations(image, 0))


def encode(models, photos, main_face, min_face=None):
    """For each photo, what `Networks.see` gives."""
    cv2.setNumThreads(1)
    own = threading.local()

    def see(photo):
        if not hasattr(own, "networks"):
            own.networks = Networks(models)
        return own.networks.see(photo, main_face, min_face)

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(see, photos))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models")
    parser.add_argument("out")
    parser.add_argument("photos", nargs="+")
    parser.add_argument("--main-face", action="store_true")
    parser.add_argument("--min-face", type=float)
    given = parser.parse_intermixed_args()
    photos = five_a_second(*given.photos) if given.photos[0].endswith(".mp4") else given.photos
    seen = encode(given.models, photos, given.main_face, given.min_face)
    np.savez(given.out, signatures=[signature for faces in seen for _, signature in faces])
