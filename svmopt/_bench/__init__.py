"""Measure solvers on a suite of problems, and judge each answer by the certificate.

`suite` reads a suite and expands it into `jobs`. `running` runs them here or on a `cluster`,
`solving` measures each of the `entrants` on them, and `store` keeps the `rows`, which `standings`
and `caveats` sum up. A `study` of methods has jobs and rows of its own, and goes through the same
`running` and `store`.
"""
