"""`python -m repro`, which is how torchrun starts the command."""

from repro.cli import main

if __name__ == "__main__":
    main()
