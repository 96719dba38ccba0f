"""Makes run.py `loops.run`, so that mypy can check it together with bench/run.py."""
