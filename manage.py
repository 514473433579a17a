#!/usr/bin/env python
"""Django's own commands, for developers. Users have `annor`."""

import os

from django.core.management import execute_from_command_line

if __name__ == "__main__":
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "annor_web.settings")
    execute_from_command_line()
