from .exploring import explore as explore
from .loading import load as load
from .session import Session as Session
