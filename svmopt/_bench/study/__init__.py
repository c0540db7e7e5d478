"""Methods × data sets under nested cross-validation.

`reading` turns a study's file into `jobs`, one for each outer fold. `nested` does a job, `record`
is what is stored of them, and `findings` sums that up, with the tests of `significance`.
"""
