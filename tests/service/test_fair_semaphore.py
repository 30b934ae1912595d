from concurrent.futures import ThreadPoolExecutor

from consensa_service.helper_processes.fair_semaphore import FairSemaphore
from testbed.servers import wait_until


def test_a_project_leaves_a_place_for_the_others():
    turns = FairSemaphore(3, most_each=2)
    with turns.place("a"), turns.place("a"), turns.place("a", wait=False) as third, turns.place("b") as other:
        assert (third, other, turns.running) == (False, True, 3)
    assert turns.running == 0


def test_projects_take_turns_however_many_calls_each_has_waiting():
    turns, order = FairSemaphore(1, 1), []

    def visit(project):
        with turns.place(project):
            order.append(project)

    with ThreadPoolExecutor(6) as pool, turns.place("a"):
        for count, project in enumerate("aaabbc", 1):
            pool.submit(visit, project)
            wait_until(lambda count=count: turns.waiting == count)
    assert "".join(order) == "bcabaa"
