"""`python -m claimgraph`, which is also what a launcher runs."""

from claimgraph.cli.app import main

if __name__ == "__main__":
    main()
