from .choosing import auto_inputs as auto_inputs
from .finding import select as select
from .results import Dominant as Dominant
from .results import Selection as Selection
