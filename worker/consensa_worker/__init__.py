"""The runtime: Celery, the slots that take jobs from the queue, and the subprocesses that compute."""
