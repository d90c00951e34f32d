import gc
import os
import sys

import django
from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line, get_commands, load_command_class

from enrich_site import __version__

OWN_APPS = ("enrich_site", "retrieval", "assignment", "annotation")
# Python looks for reference cycles after every 700 new objects, which slows down large imports.
OBJECTS_BETWEEN_COLLECTIONS = 50_000


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "enrich_site.settings"
    # Or PyTorch compiles some GPU kernels with Triton, which fails where there is no C compiler.
    os.environ.setdefault("TORCH_DISABLE_NATIVE_JIT", "1")
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    arguments = sys.argv[1:]
    try:
        if arguments == ["--version"]:
            print(__version__)
        elif arguments in ([], ["-h"], ["--help"]):
            print(overview())
        else:
            execute_from_command_line(["enrich", *arguments])
    except ImproperlyConfigured as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit(130)


def overview() -> str:
    django.setup()
    lines = []
    for own_app in OWN_APPS:
        for name, app in get_commands().items():
            if app == own_app:
                lines.append(f"  {name:<20}{load_command_class(app, name).help}")
    ending = "`enrich COMMAND --help` explains one, and `enrich help` adds Django's own."
    return "\n".join(["usage: enrich COMMAND [options]", "", *lines, "", ending])
