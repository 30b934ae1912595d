"""Holding a job in mid-run, so that a fault is sure to strike it however fast or slow the machine is."""

from contextlib import ExitStack, suppress

import psutil

from testbed.requests import answer, small, upload
from testbed.servers import wait_until

LEASE = 4


def signal_every_process(server, number):
    """As systemd and Slurm do, to the subprocesses first."""
    parent = psutil.Process(server.popen.pid)
    for process in reversed([parent, *parent.children(recursive=True)]):
        with suppress(psutil.NoSuchProcess):
            process.send_signal(number)


class Scene(ExitStack):
    """An empty project on a deployment, with a small job and its undisturbed result."""

    def __init__(self, deployment):
        super().__init__()
        key = deployment.new_project()
        self.deployment, self.http, self.client = deployment, deployment.http(key), deployment.client(key)
        self.request, self._frozen = small(upload(self.http)), []
        self.expected = answer(self.client.run(self.request))
        self.callback(self.thaw)

    @property
    def worker(self):
        return self.deployment.workers[0] if self.deployment.production else self.deployment.api

    def held_job(self, **envelope):
        """A job that is running, and stays so until `thaw`, since its runner is stopped."""
        count = 2 if self.deployment.production else 1
        # A runner that was killed while idle is replaced only when its slot next gets a job.
        wait_until(lambda: len(self.worker.runners()) >= count or not self.client.run(self.request))
        self._frozen = self.worker.runners()
        for runner in self._frozen:
            runner.suspend()
        return self.running(self.client.submit(self.request, **envelope))

    def running(self, job):
        wait_until(lambda: self.client.job(job).state == "running")
        return job

    def thaw(self):
        for runner in self._frozen:
            with suppress(psutil.NoSuchProcess):
                runner.resume()

    def kill_runners(self):
        for runner in self.worker.runners():
            with suppress(psutil.NoSuchProcess):
                runner.kill()

    def ends_well(self, job):
        """The job, once it has given the undisturbed result and left no task behind."""
        ended = self.client.wait(job, timeout=240)
        assert ended.state == "succeeded", ended.error
        assert answer(self.client.result(ended)) == self.expected
        assert self.deployment.sql("SELECT id FROM tasks WHERE job_id = :id", id=job.id) == []
        return ended
