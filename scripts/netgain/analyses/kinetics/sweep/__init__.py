"""The sampler's compiled moves. Every module here but `arrays` loads numba.

They advance one chain of one set of biomarkers that share a covariance; `arrays` names what they work on, and `run`
puts them in order. They allocate nothing and draw no random numbers: NumPy does both beforehand.

Subjects come in blocks of sixteen, in single precision, and `lanes` lets the moves treat a block as one number. Sums
over blocks and the population's algebra are in double precision.

A constant that is handed to a function is written `np.int64(0)`, or numba would compile the function anew for it.
"""
