"""Track geometry: outlines, sectors, corners, the pit lane and the grid."""
