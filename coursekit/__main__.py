"""`python -m coursekit`, for a shell that has no `coursekit` on its PATH."""

from coursekit.commands import main

if __name__ == "__main__":
    main()
