"""The methods that the paper compares with, each as a policy. `catalogue` has their names."""
