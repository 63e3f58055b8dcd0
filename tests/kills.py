"""A kill leaves just what is on disk at that moment."""


class RandomMoment:
    """The files of a memory at one of the moments that it is shown, each as likely as another."""

    def __init__(self, path, rng):
        self.path, self.rng, self.seen, self.files = path, rng, 0, {}

    def consider(self, *_):
        self.seen += 1
        if self.rng.randrange(self.seen) == 0:
            own = self.path.parent.glob(f"{self.path.name}*")
            self.files = {file: file.read_bytes() for file in own}

    def restore(self):
        for file, content in self.files.items():
            file.write_bytes(content)
