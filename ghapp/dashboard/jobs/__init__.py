"""The pages on jobs: their list, each one's page, and the forms that start one."""
