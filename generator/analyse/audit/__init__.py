"""The audit: is the instrumentation complete, connected, safe and fit to replay?"""
