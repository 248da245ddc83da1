"""The workflow's product: it compares methods on tasks, and reports on them.

`config` checks what the user asks for, and `stages` has a function for each rule. A stage hands runs to the `runner`,
which finds them in the cache or calls one of the `methods`. `evaluation` makes the tables, and `report` the pages.
"""
