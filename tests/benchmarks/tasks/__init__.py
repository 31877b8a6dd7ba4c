"""One module a task. Each has its default `TABLES`, and a `run(options)` that says whether the targets are met."""
