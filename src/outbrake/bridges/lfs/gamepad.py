"""The virtual Xbox 360 controller through which the player's car is driven."""

import contextlib
import time
from collections.abc import Callable, Iterator

from outbrake.bridges.lfs.gearbox import RELEASED, Inputs
from outbrake.core.errors import OutbrakeError

Press = Callable[[Inputs], None]

SWITCHING_S, POSITION_S = 5.0, 1.0
DEMONSTRATIONS = {
    "steer": (Inputs(steer=-1), Inputs(steer=1)),
    "throttle": (Inputs(throttle=1),),
    "brake": (Inputs(brake=1),),
    "clutch": (Inputs(clutch=1),),
    "shift up": (Inputs(lever=1),),
    "shift down": (Inputs(lever=-1),),
    "ignition": (Inputs(starter=True),),
    "handbrake": (Inputs(handbrake=1),),
}


@contextlib.contextmanager
def plugged_in() -> Iterator[Press]:
    """Gives a function that sets every control. All are released before and after."""
    try:
        import vgamepad

        pad = vgamepad.VX360Gamepad()
    except (OSError, RuntimeError) as error:
        raise OutbrakeError(
            f"No virtual controller could be made ({error}). Windows needs the ViGEmBus driver; "
            "Linux needs libevdev2 and write access to /dev/uinput."
        ) from None
    button = vgamepad.XUSB_BUTTON

    def press(inputs: Inputs) -> None:
        pad.reset()
        pad.left_joystick_float(inputs.steer, 0.0)
        pad.right_joystick_float(2 * inputs.clutch - 1, 0.0)  # a pedal spans its whole axis
        pad.right_trigger_float(inputs.throttle)
        pad.left_trigger_float(inputs.brake)
        for key, is_down in (
            (button.XUSB_GAMEPAD_RIGHT_SHOULDER, inputs.lever > 0),
            (button.XUSB_GAMEPAD_LEFT_SHOULDER, inputs.lever < 0),
            (button.XUSB_GAMEPAD_A, inputs.starter),
            (button.XUSB_GAMEPAD_B, inputs.handbrake > 0.5),
        ):
            if is_down:
                pad.press_button(key)
        pad.update()

    try:
        press(RELEASED)
        yield press
    finally:
        press(RELEASED)


def demonstrate(wait: Callable[[str], object]) -> None:
    """The game binds a button by seeing it pressed, and learns an axis's range as it moves."""
    with plugged_in() as press:
        for name, positions in DEMONSTRATIONS.items():
            wait(f"Press Enter, then choose '{name}' in the game within {SWITCHING_S:.0f} s. ")
            time.sleep(SWITCHING_S)
            for inputs in *positions, RELEASED:
                press(inputs)
                time.sleep(POSITION_S)
