"""The kernels must stay free of Python, so that they can run inside a game and on a GPU."""

import re
import types

import llvmlite.binding as llvm
import numba
import numpy as np
import pytest
from proving import circle

from outbrake import World, load_car
from outbrake.core.clock import TICK
from outbrake.driver.step import drive
from outbrake.race.session import Preparation, Session
from outbrake.sim.step import step_worlds

C_MATHS = {"sqrtf", "atan2f"}


@pytest.fixture(scope="module")
def session():
    prepared = Preparation(circle(100, 6), load_car())
    return Session(prepared, World(prepared.track, [prepared.car]), laps=1)


def optimised(kernel, *arguments):
    """The kernel's LLVM module, with all but the kernel itself internal and unused code gone."""
    signature = tuple(map(numba.typeof, arguments))
    kernel.compile(signature)
    compiled = kernel.overloads[signature]
    module = llvm.parse_assembly(compiled.library.get_llvm_str())
    for value in *module.functions, *module.global_variables:
        if not value.is_declaration and value.name != compiled.fndesc.mangled_name:
            value.linkage = "internal"
    target = llvm.Target.from_default_triple()
    machine = target.create_target_machine(llvm.get_host_cpu_name())
    passes = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(speed_level=3))
    passes.getModulePassManager().run(module, passes)
    return module


@pytest.fixture(scope="module")
def driver_arguments(session):
    seats = session.seats
    own = seats.techniques, seats.memories, seats.senses, seats.controls
    return session.prepared.known, *(table[0, 0] for table in own), TICK


@pytest.fixture(scope="module")
def driver_module(driver_arguments):
    return optimised(drive, *driver_arguments)


def test_the_driver_needs_nothing_but_the_c_maths_library(driver_module):
    values = [*driver_module.functions, *driver_module.global_variables]
    outside = {value.name for value in values if value.is_declaration}
    assert {name for name in outside if not name.startswith("llvm.")} <= C_MATHS
    assert not [value.name for value in values if re.search("Py|NRT|pickle", value.name)]
    assert str(driver_module).count("fmul") > 200


def test_the_driver_uses_doubles_only_to_subtract_positions(driver_module):
    assert set(re.findall(r"= (f(?:add|sub|mul|div))[a-z ]* double", str(driver_module))) == {
        "fsub"
    }


def test_no_simulator_record_reaches_the_driver(session, driver_arguments):
    def fields(value):
        return set(re.findall(r"(\w+)\[type", str(numba.typeof(value))))

    state = session.world.state
    secrets = {"slip_speed", "chassis", "ground_grip", "velocity_x", "ghost"}
    assert secrets <= fields(state.vehicles) | fields(state.poses)
    assert not secrets & set().union(*map(fields, driver_arguments))


def test_the_physics_loop_is_vectorised(session):
    module = str(optimised(step_worlds, session.world.state, session.world.controls, 0, 1))
    assert len(re.findall(r"fmul[a-z ]* <\d+ x float>", module)) > 200


@pytest.fixture
def cuda():
    pytest.importorskip("numba_cuda", reason="needs the cuda extra")
    from numba import cuda

    return cuda


def test_the_world_step_compiles_for_cuda(cuda, monkeypatch):
    from outbrake.sim.cuda import advance

    device = types.SimpleNamespace(compute_capability=(9, 0))
    monkeypatch.setattr("numba.cuda.dispatcher.get_current_device", lambda: device)
    world = World(circle(100, 6), [load_car()] * 2, lanes=1)
    signature = numba.typeof(world.state), numba.typeof(world.controls), numba.int64
    ptx, _ = cuda.compile_ptx(advance, signature, cc=device.compute_capability)
    assert ".entry" in ptx or ".func" in ptx
    assert ".extern" not in ptx
    assert ptx.count(".f32") > 1000 > 4 * ptx.count(".f64")


def test_the_gpu_agrees_with_the_cpu(cuda):
    if not cuda.is_available():
        pytest.skip("needs an NVIDIA GPU")
    from outbrake.sim.cuda import step_on_gpu

    on_gpu, on_cpu = (World(circle(100, 6), [load_car()] * 2, worlds=100, lanes=n) for n in (1, 8))
    for world in on_gpu, on_cpu:
        world.controls["gear"], world.controls["throttle"] = 1, 0.5
        world.controls["steer"] = np.linspace(0.03, 0.07, 100)[:, None]
    step_on_gpu(on_gpu, 200)
    on_cpu.step(200)
    assert on_cpu.get("speed").min() > 10
    for axis in "xy":
        assert on_gpu.state.poses[axis] == pytest.approx(on_cpu.state.poses[axis], abs=0.01)
