"""The fastest peer, YuNet + SFace in OpenCV, doing the job of `fusiform encode`.

    python benchmarks/peer.py MODELS OUT.npz [--main-face] PHOTO...

It gets its best set-up: one pair of networks per core, each on one thread.
"""

import os
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cv2
import numpy as np

YUNET = "face_detection_yunet_2023mar_int8bq.onnx"
SFACE = "face_recognition_sface_2021dec_int8bq.onnx"
PUBLISHED_THRESHOLD = 0.363


def prepare(models, folder):
    """Copy the networks, without the weights listed as inputs that make OpenCV refuse SFace."""
    import onnx

    network = onnx.load(Path(models) / SFACE)
    for weight in [entry for entry in network.graph.input if entry.name != "data"]:
        network.graph.input.remove(weight)
    onnx.save(network, Path(folder) / SFACE)
    (Path(folder) / YUNET).write_bytes((Path(models) / YUNET).read_bytes())


def encode(models, photos, main_face):
    """For each photo, a list of (box, unit signature). The main face is the most central."""
    cv2.setNumThreads(1)
    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_ERROR)
    own = threading.local()

    def see(photo):
        if not hasattr(own, "finder"):
            own.finder = cv2.FaceDetectorYN.create(f"{models}/{YUNET}", "", (250, 250), 0.8)
            own.encoder = cv2.FaceRecognizerSF.create(f"{models}/{SFACE}", "")
        image = cv2.imread(str(photo))
        size = image.shape[1::-1]
        own.finder.setInputSize(size)
        faces = own.finder.detect(image)[1]
        faces = [] if faces is None else list(faces)
        faces.sort(key=lambda face: np.linalg.norm(2 * face[:2] + face[2:4] - size))
        rows = []
        for face in faces[:1] if main_face else faces:
            signature = own.encoder.feature(own.encoder.alignCrop(image, face))[0]
            rows.append((face[:4], signature / np.linalg.norm(signature)))
        return rows

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(see, photos))


if __name__ == "__main__":
    models, out, *arguments = sys.argv[1:]
    photos = [argument for argument in arguments if argument != "--main-face"]
    seen = encode(models, photos, "--main-face" in arguments)
    np.savez(out, signatures=[signature for faces in seen for _, signature in faces])
