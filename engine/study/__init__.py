"""Measurements that take many runs: free energies, scans, and the motion of walls."""
