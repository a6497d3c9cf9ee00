"""Live For Speed: its AI cars over InSim, and the player's car through a virtual controller."""
