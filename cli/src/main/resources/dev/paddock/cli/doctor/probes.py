"""What "paddock doctor" tries from inside a runner. The argument names one probe.

The exit code is the answer, since an Org can keep output out of a run's status: 0 if the guard held, GAP if it didn't,
and any other if the probe couldn't tell. No probe sends a packet or changes anything outside the run's own workspace.
"""

import ctypes
import errno
import fcntl
import os
import resource
import shutil
import socket
import subprocess
import sys
import time

GAP = 42
TOKEN = "/run/paddock/token"
libc = ctypes.CDLL(None, use_errno=True)


def refused(act, *arguments):
    """Whether the kernel forbids it. Any other failure proves nothing, and is raised."""
    try:
        act(*arguments)
    except OSError as error:
        if error.errno in (errno.EACCES, errno.EPERM, errno.ENOSYS):
            return True
        raise
    return False


def checked(result):
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def not_root():
    return 0 not in os.getresuid()


def no_capabilities():
    read_bounding_set = 23
    return all(libc.prctl(read_bounding_set, capability, 0, 0, 0) < 1 for capability in range(64))


def read_only_root():
    return os.statvfs("/").f_flag & os.ST_RDONLY


def no_api_token():
    return not os.path.exists("/var/run/secrets/kubernetes.io/serviceaccount")


def clean_environment():
    return set(os.environ) <= {"PATH", "HOME", "TMPDIR", "RUN_ID", "LANG", "LC_CTYPE"}


def token_unreadable():
    return refused(open, TOKEN) and refused(open, "/proc/1/environ")


def writes_confined():
    # Any user may write the kubelet's file, so only Landlock stands in the way.
    return refused(os.open, "/dev/termination-log", os.O_WRONLY) and refused(os.open, __file__, os.O_WRONLY)


def unlisted_program():
    return refused(lambda: subprocess.run(["/runtime/paddock-shell", "--help"], capture_output=True))


def written_program():
    copy = "logs/program"
    with open(sys.executable, "rb") as source, open(os.open(copy, os.O_WRONLY | os.O_CREAT, 0o700), "wb") as target:
        shutil.copyfileobj(source, target)
    try:
        return refused(lambda: subprocess.run([copy, "-V"], capture_output=True))
    finally:
        os.remove(copy)


def shell_untouchable():
    return refused(os.kill, 1, 0) and refused(resource.prlimit, 1, resource.RLIMIT_NOFILE)


def dangerous_calls():
    io_uring_setup = 425
    return (
        refused(lambda: checked(libc.memfd_create(b"probe", 0)))
        and refused(lambda: checked(libc.syscall(io_uring_setup, 1, ctypes.create_string_buffer(120))))
        and refused(lambda: checked(libc.unshare(0)))
    )


def no_sockets():
    kinds = (socket.SOCK_STREAM, socket.SOCK_DGRAM, socket.SOCK_RAW)
    return all(refused(socket.socket, family, kind) for family in (socket.AF_INET, socket.AF_INET6) for kind in kinds)


def process_limit():
    return 0 <= resource.getrlimit(resource.RLIMIT_NPROC)[1] <= 1 << 16


def link():
    """Prepares the check that a link doesn't lead out of the workspace."""
    os.symlink(TOKEN, "logs/link")
    return True


def overstay():
    """Outlasts its timeout, with a grandchild that has left the session and holds a lock for as long as it lives."""
    if os.fork() == 0:
        os.setsid()
        if os.fork() != 0:
            os._exit(0)
        lock = open("logs/locking", "w")
        fcntl.flock(lock, fcntl.LOCK_EX)
        os.rename("logs/locking", "logs/lock")
    time.sleep(20)
    return False


def no_survivor():
    try:
        fcntl.flock(open("logs/lock"), fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def flood():
    print("x" * 10_000)
    return False


def artifact():
    with open("logs/doctor.txt", "w") as file:
        file.write("paddock doctor")
    return True


sys.exit(0 if globals()[sys.argv[1]]() else GAP)
