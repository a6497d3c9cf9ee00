"""Names for the AI drivers, who are all birds."""

BIRDS = (
    "Kestrel", "Merlin", "Harrier", "Swift", "Osprey", "Petrel", "Shrike", "Goshawk", "Avocet",
    "Dunlin", "Fulmar", "Gannet", "Jackdaw", "Lapwing", "Nightjar", "Plover", "Raven", "Siskin",
    "Tern", "Wren", "Bittern", "Curlew", "Egret", "Ibis",
)  # fmt: skip


def driver_name(index: int) -> str:
    generation, bird = divmod(index, len(BIRDS))
    return f"{BIRDS[bird]} {generation + 1}" if generation else BIRDS[bird]
