#!/usr/bin/env python
from mutse.cli import main

if __name__ == "__main__":
    main()
