"""Sends the page the requests that a signed-in browser would."""

import urllib3

from tests.shell import signed_in

OURS = {"Sec-Fetch-Site": "same-origin"}


def get(url, **headers):
    return urllib3.request("GET", url, headers=signed_in() | headers, timeout=60)


def post(url, headers=OURS, **fields):
    headers = signed_in() | headers
    return urllib3.PoolManager().request(
        "POST", url, fields=fields, encode_multipart=False, headers=headers, redirect=False
    )
