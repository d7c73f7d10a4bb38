"""How fast does the fused engine step the circuit, against Brian2's C++ standalone?

Both run the very same network on one core, taking turns. The peer needs a C++ compiler.
"""

import tempfile
import time

import brian2 as b2

import snnlearn as sl
from snnlearn import engine

REPEATS = 3


def main() -> None:
    fused, duration = sl.build_network("blocking", "spiking", seed=1)
    fused.store()
    runner = engine.Runner(fused)
    runner.run(duration, seed=1)  # compiles
    steps = float(duration / fused["vta"].dt)

    with tempfile.TemporaryDirectory() as folder:
        b2.set_device("cpp_standalone", directory=folder, build_on_run=False)
        peer, _ = sl.build_network("blocking", "spiking", seed=1)
        peer.run(duration)
        standalone = b2.get_device()
        standalone.build(directory=folder, run=False)
        peer_seconds, fused_seconds = [], []
        for _ in range(REPEATS):
            standalone.run(with_output=False)
            peer_seconds.append(standalone._last_run_time)  # its time loop alone
            with engine.runtime_device():
                fused.restore()
                started = time.perf_counter()
                runner.run(duration, seed=1)
                fused_seconds.append(time.perf_counter() - started)
        for name, network, seconds in [
            ("C++", peer, peer_seconds),
            ("fused", fused, fused_seconds),
        ]:
            print(
                f"{name:>6}: {min(seconds) / steps * 1e6:.2f} microseconds a step, "
                f"{network['vta_spikes'].num_spikes} VTA spikes"
            )
    print(f"The fused engine is {min(peer_seconds) / min(fused_seconds):.1f} times as fast.")


if __name__ == "__main__":
    main()
