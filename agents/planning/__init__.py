"""Tools for policies that plan their search: a budget, races, and a top-to-bottom form."""
