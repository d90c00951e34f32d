import pkgutil
from importlib import import_module

# Django registers a model when its module is imported.
for module in pkgutil.iter_modules(__path__):
    import_module(f"{__name__}.{module.name}")
