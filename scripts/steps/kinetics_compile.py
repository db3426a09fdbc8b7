import gc

from netgain.analyses.kinetics.sampler import compile_moves
from netgain.pipeline.step import Step

with Step(globals()) as step:
    gc.disable()  # compiling makes many objects and little garbage
    compile_moves()
    step.write_bytes(step.output.compiled, b"The kinetics sampler is compiled.\n")
