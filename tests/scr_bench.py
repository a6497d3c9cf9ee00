"""A plain SCR client that shares no code with ours, and a server to run it against."""

import contextlib
import queue
import re
import socket
import threading
from concurrent.futures import Future

from outbrake import serve_scr

PATIENCE_S = 300  # the first call compiles


def parsed(datagram):
    groups = re.findall(r"\((\w+) ([^)]*)\)", datagram.decode())
    lists = {name: [float(word) for word in words.split()] for name, words in groups}
    return {name: values if len(values) > 1 else values[0] for name, values in lists.items()}


def in_background(function, *arguments, **options):
    """On a thread that cannot outlive the tests."""
    outcome = Future()

    def run():
        try:
            outcome.set_result(function(*arguments, **options))
        except BaseException as error:
            outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return outcome


def start_server(track, **options):
    """Its ports, and its result to come. It waits for every answer unless told otherwise."""
    news = queue.Queue()
    options = {"laps": 1, "timeout_s": 60, **options}
    race = in_background(serve_scr, track, port=0, ready=news.put, **options)
    race.add_done_callback(lambda _: news.put(None))
    return news.get(timeout=PATIENCE_S) or race.result(), race


class PlainClient(contextlib.AbstractContextManager):
    def __init__(self, port, hello=b"SCR"):
        self.link = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        self.link.settimeout(PATIENCE_S)
        self.link.connect(("127.0.0.1", port))
        self.greet(hello)

    def __exit__(self, *_):
        self.link.close()

    def greet(self, hello=b"SCR"):
        self.link.send(hello)
        assert self.link.recv(1000) == b"***identified***\0"

    def sense(self):
        """A frame, or None once a word such as ***shutdown*** has come in its place."""
        self.datagram = self.link.recv(1000)
        return parsed(self.datagram) if self.datagram.startswith(b"(") else None

    def act(self, **groups):
        self.link.send("".join(f"({name} {value})" for name, value in groups.items()).encode())

    def drive(self, frame, **more):
        """The competition's sample driver, in short: it relies on the lock and the rpm scale."""
        gear = max(frame["gear"], 1)
        gear += (frame["rpm"] > 8000 and gear < 6) - (frame["rpm"] < 3000 and gear > 1)
        steer = (frame["angle"] - 0.5 * frame["trackPos"]) / 0.785398
        short = min(50 + frame["track"][9], 140) - frame["speedX"]
        self.act(
            **{
                "accel": min(short / 10, 0.7),
                "brake": -short / 50,
                "gear": gear,
                "steer": steer,
                **more,
            }
        )

    def race(self, **more):
        frames = []
        while frame := self.sense():
            frames.append(frame)
            self.drive(frame, **more)
        return frames
