"""The workbench in the browser: a request in, one job in a worker process, JSON out.

`serving` starts `app` behind `guards`. Each route checks its body against a type in `requests`,
and gives it to a function of `jobs` through the `pool`. `review` holds a class for its teacher.
"""
