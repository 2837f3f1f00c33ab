"""Runs one check in a process of its own: `caller.py REPOSITORY SCRIPT [UID]`."""

import os
import resource
import subprocess
import sys

from ranex_git.checks.execute import execute
from ranex_git.checks.model import Job, Source
from ranex_git.policy.model import Claim

top, script, *user = sys.argv[1:]
names = subprocess.check_output(["git", "-C", top, "rev-parse", "HEAD^{tree}", "HEAD"], text=True)
if user:
    subprocess.run(["chown", "-R", user[0], os.path.dirname(top)], check=True)
    os.setgid(int(user[0]))
    os.setuid(int(user[0]))
job = Job(Claim("tests", ("sh", "-c", script)), *names.split(), fresh=False)
before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
seen = execute(job, Source(f"{top}/.git", (top,), ()), lambda chunk: None)
growth = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / before
print(seen.exit, seen.sandboxed, growth, len(seen.log), seen.log[-200:].decode())
