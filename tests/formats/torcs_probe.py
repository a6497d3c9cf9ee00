"""Prints, as JSON, each piece that TORCS 1.3.7's own loader makes of the track files given."""

import ctypes
import json
import struct
import sys


def read(address, layout):
    return struct.unpack(layout, ctypes.string_at(address, struct.calcsize(layout)))


def follow(address):
    return read(address, "P")[0]


def pieces(track):
    piece = follow(track + 144)
    for _ in range(read(track + 48, "i")[0]):
        piece = follow(piece + 232)
        # Distance from the start, x y z of the left and of the right edge, and friction.
        yield *read(piece + 40, "f"), *read(piece + 72, "6f"), *read(follow(piece + 200) + 16, "f")


if __name__ == "__main__":
    ctypes.CDLL("libtgf.so")._Z6GfInitv()
    build = ctypes.CDLL(sys.argv[1])._Z12TrackBuildv1Pc
    build.restype = ctypes.c_void_p
    tracks = ((path, build(path.encode())) for path in sys.argv[2:])
    found = {path: [read(track + 56, "f")[0], list(pieces(track))] for path, track in tracks}
    json.dump(found, sys.stdout)
