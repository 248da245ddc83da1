"""A module for each kind of method, which turns runs into outcomes."""
