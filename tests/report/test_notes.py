"""Pace notes on the replay page, in Chromium."""

import numpy as np

from outbrake import pace_notes


def test_the_chosen_car_is_called_each_corner_as_it_approaches(watch, race):
    page, notes = watch(race, "t=0&car=2"), pace_notes(race.track)
    distance = race.frames["distance"][:, 1]
    for lap, index in (0, 0), (0, 4), (1, 0):
        note = notes[index]
        at_m = lap * race.track.length_m + note.at_m
        frame = int(np.searchsorted(distance, at_m - 10))
        page.evaluate("(link) => replay.open(link)", f"t={frame / 10}")
        assert page.inner_text("#note-call").lower() == note.call
        assert page.inner_text("#note-next").lower() == notes[index + 1].call
        assert abs(int(page.inner_text("#note-away").split()[0]) - (at_m - distance[frame])) < 2
        assert page.is_visible("#note-sign path")
    page.keyboard.press("End")
    page.wait_for_selector("#notes", state="hidden")
