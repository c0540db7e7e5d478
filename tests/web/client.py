"""Requests to a workbench on this computer."""

import json
from http.client import HTTPConnection
from typing import Any, NamedTuple


class Reply(NamedTuple):
    status: int
    headers: Any
    content: bytes

    @property
    def json(self):
        return json.loads(self.content)


def request(port, path, body=None, **headers):
    """A GET, or a POST of `body`, which is sent as JSON unless it is bytes."""
    content = body if body is None or isinstance(body, bytes) else json.dumps(body)
    connection = HTTPConnection("127.0.0.1", port, timeout=300)
    try:
        connection.request("GET" if body is None else "POST", path, content, headers)
        response = connection.getresponse()
        return Reply(response.status, response.headers, response.read())
    finally:
        connection.close()
