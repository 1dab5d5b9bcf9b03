from .errors import TransectError as TransectError
