from .errors import TransectError as TransectError
from .plugin import register as register
from .selection import Selection as Selection
from .selection import select as select
from .session import Session as Session
from .session import explore as explore
from .session import load as load
