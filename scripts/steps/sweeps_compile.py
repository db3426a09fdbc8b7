import gc

from netgain.analyses.sweeps.realised import compile_loops
from netgain.pipeline.step import Step

with Step(globals()) as step:
    gc.disable()  # compiling makes many objects and little garbage
    compile_loops()
    step.write_bytes(step.output.compiled, b"The sweeps' loops are compiled.\n")
