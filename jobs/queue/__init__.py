"""The queue. The database holds every job; RQ runs each in a process of its own, under its time limit.

A feature uses these modules:

- `spec`: what a kind of job states about itself;
- `dispatch.submit` and `outbox`: adding, finding, cancelling and retrying jobs;
- `attempt` and `memo`: what a running job can do and remember;
- `view` and `vitals`: reading jobs, for pages and metrics.
"""
