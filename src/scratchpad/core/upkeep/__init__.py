"""What happens to data over time: indexing, quotas, expiry and removal for good."""
