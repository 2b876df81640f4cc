"""A script: runs `PROGRAM ARGUMENT...` without the calls that Docker forbids and a sandbox might want."""

import errno
import os
import sys

import pyseccomp

FORBIDDEN = """
    bpf chroot io_uring_setup kcmp mount pidfd_getfd pivot_root process_madvise process_vm_readv
    process_vm_writev ptrace setns unshare userfaultfd
"""

if __name__ == "__main__":
    rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
    for call in FORBIDDEN.split():
        rules.add_rule(pyseccomp.ERRNO(errno.EPERM), call)
    rules.add_rule(pyseccomp.ERRNO(errno.ENOSYS), "clone3")
    rules.load()
    os.execv(sys.argv[1], sys.argv[1:])
