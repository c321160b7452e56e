"""Passes TCP from one port on to another of loopback, late by a random time: delay_line.py FROM TO."""

import contextlib
import queue
import random
import socket
import sys
import threading
import time


def carry(source, target):
    line = queue.Queue()

    def deliver():
        with contextlib.suppress(OSError):
            for due, data in iter(line.get, None):
                time.sleep(max(0, due - time.monotonic()))
                target.sendall(data)
            target.shutdown(socket.SHUT_WR)

    threading.Thread(target=deliver, daemon=True).start()
    with contextlib.suppress(OSError):
        while data := source.recv(65536):
            line.put((time.monotonic() + random.uniform(0.001, 0.004), data))
    line.put(None)


with socket.create_server(("", int(sys.argv[1]))) as server:
    print("ready", flush=True)
    while True:
        ends = server.accept()[0], socket.create_connection(("127.0.0.1", int(sys.argv[2])))
        for source, target in (ends, ends[::-1]):
            source.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            threading.Thread(target=carry, args=(source, target), daemon=True).start()
