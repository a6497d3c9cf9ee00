"""The driver as another simulator meets it: it learns the car and the track as it goes."""
