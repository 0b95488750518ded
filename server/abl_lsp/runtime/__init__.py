"""A model of what the documentation says of run time: values, one transfer, scripted steps and route tests."""
