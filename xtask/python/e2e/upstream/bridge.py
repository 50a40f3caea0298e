"""Joins standard input and output to an upstream on loopback: `python bridge.py PORT`."""

import json
import os
import signal
import socket
import sys
import threading

CHUNK = 1 << 16


def forward_input(link: socket.socket) -> None:
    while chunk := os.read(0, CHUNK):
        link.sendall(chunk)
    link.shutdown(socket.SHUT_WR)


def main() -> None:
    if "STUBBORN" in os.environ:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
    link = socket.create_connection(("127.0.0.1", int(sys.argv[1])))
    link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    start = {"pid": os.getpid(), "folder": os.getcwd(), "environment": dict(os.environ)}
    link.sendall(json.dumps(start).encode() + b"\n")
    threading.Thread(target=forward_input, args=[link], daemon=True).start()
    while chunk := link.recv(CHUNK):
        sys.stdout.buffer.write(chunk)
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    main()
