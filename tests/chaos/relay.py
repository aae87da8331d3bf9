"""A TCP relay in front of Redis that can lose the reply to a write that has landed."""

import socket
import socketserver
import threading
from contextlib import suppress


class Relay(socketserver.ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 1024

    def __init__(self, redis_port):
        super().__init__(("127.0.0.1", 0), _Pipe)
        self.redis_port = redis_port
        self.port = self.server_address[1]
        self.to_lose = 0
        self.scripts_seen = 0
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Pipe(socketserver.BaseRequestHandler):
    losing = False

    def handle(self):
        address = ("127.0.0.1", self.server.redis_port)
        with suppress(OSError), socket.create_connection(address) as redis:
            for end in (redis, self.request):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            threading.Thread(target=self._replies, args=(redis,), daemon=True).start()
            while data := self.request.recv(65536):
                if self.server.to_lose > 0 and b"EVALSHA" in data[:30]:
                    self.server.scripts_seen += 1
                    if self.server.scripts_seen % 3 == 0:
                        self.server.to_lose -= 1
                        self.losing = True
                redis.sendall(data)
            redis.shutdown(socket.SHUT_RDWR)

    def _replies(self, redis):
        with suppress(OSError):
            while (data := redis.recv(65536)) and not self.losing:
                self.request.sendall(data)
        with suppress(OSError):
            self.request.shutdown(socket.SHUT_RDWR)
