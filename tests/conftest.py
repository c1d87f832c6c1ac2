import os

# Test workers share the cores, and torch's threads spin while they wait for one.
os.environ["OMP_NUM_THREADS"] = "1"
os.environ["OMP_WAIT_POLICY"] = "passive"
