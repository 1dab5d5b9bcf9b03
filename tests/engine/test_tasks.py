import threading

import pyarrow

from transect.table.threads import in_order
from transect.tasks import Runner


def test_one_job_holds_the_reader_to_one_thread_and_then_lets_go():
    usual = pyarrow.cpu_count()
    with Runner(jobs=1):
        threads = set(in_order(lambda _: threading.get_ident(), range(20)))
    assert threads == {threading.get_ident()}
    assert pyarrow.cpu_count() == usual
