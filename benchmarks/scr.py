"""SCR's figures: python benchmarks/scr.py [--torcs] [--laps 4] [--no-speed] [TRACK ...]

Laps: the best after one warm-up lap, over the best with the track's file, without and with noise.
Speed: lock-step ticks a second, with a client that does no thinking. Run it on an idle machine.
"""

import argparse
import contextlib
import multiprocessing
import os
import socket
import time

import numpy as np

import outbrake

TRACKS = ("torcs:g-track-1", "torcs:aalborg", "torcs:michigan", "torcs:ruudskogen")
CIRCLING = b"(accel 0.2)(brake 0)(gear 1)(steer 0.02)(clutch 0)(focus 0)(meta 0)"


def _serve(news, track, options):
    def ready(ports):
        news.put(ports[0])
        started.append(time.process_time())

    started = []
    race = outbrake.serve_scr(track, port=0, ready=ready, timeout_s=10, **options)
    news.put((race, time.process_time() - started[0]))


@contextlib.contextmanager
def server(track, **options):
    """Gives a function that returns its port, and then its result and CPU time."""
    news = multiprocessing.Queue()
    process = multiprocessing.Process(target=_serve, args=(news, track, options))
    process.start()
    try:
        yield lambda: news.get(timeout=600)
    finally:
        process.terminate()


def laps(tracks, count, torcs):
    print("track                 file s   mapped  (lap 2)    noisy  (lap 2)  damage  reply p99 ms")
    gaps = []
    for track in tracks:
        runs = []
        for known, noise in (track, False), (None, False), (None, True):
            with server(track, laps=count, noise=noise, torcs=torcs) as heard:
                runs.append(outbrake.drive_scr(known, port=heard()))
                heard()
        best = np.array([min(run.lap_times_s[1:], default=np.nan) for run in runs])
        second = np.array([(*run.lap_times_s, np.nan, np.nan)[1] for run in runs])
        gaps.append(100 * (best[1:] / best[0] - 1))
        pairs = zip(gaps[-1], 100 * (second[1:] / best[0] - 1), strict=True)
        print(
            f"{os.path.basename(track):20} {best[0]:7.2f}",  # noqa: PTH119 (it may be torcs:NAME)
            *(f"{gap:+7.2f}% ({lap:+5.1f}%)" for gap, lap in pairs),
            "/".join(str(run.damage) for run in runs).rjust(7),
            "/".join(f"{run.reply_p99_ms:.2f}" for run in runs),
            flush=True,
        )
    print(f"mean {np.mean(gaps, axis=0).round(2)} %, worst {np.max(gaps, axis=0).round(2)} %")


def speed(track, torcs):
    for noise in False, True:
        with (
            server(track, noise=noise, torcs=torcs) as heard,
            socket.socket(type=socket.SOCK_DGRAM) as link,
        ):
            link.connect(("127.0.0.1", heard()))
            link.send(b"SCR")
            link.recv(1000)
            while link.recv(1000).startswith(b"("):
                link.send(CIRCLING)
            race, cpu_s = heard()
        cpu = "" if torcs else f"; {race.ticks / cpu_s:,.0f} per second of the server's CPU time"
        print(f"noise {noise}: {race.ticks / race.wall_s:,.0f} ticks a second{cpu}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tracks", nargs="*", default=TRACKS)
    parser.add_argument("--torcs", action="store_true")
    parser.add_argument("--laps", type=int, default=4, help="0 for speed alone")
    parser.add_argument("--no-speed", action="store_true")
    asked = parser.parse_args()
    if not asked.no_speed:
        speed(asked.tracks[0], asked.torcs)
    if asked.laps:
        laps(asked.tracks, asked.laps, asked.torcs)
