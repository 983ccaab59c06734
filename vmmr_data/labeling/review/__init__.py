"""The review page: a loopback server, its queues, and in `page` what the browser runs."""
