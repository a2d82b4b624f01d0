"""Verifies signed tool packages and runs each call in a new sandbox.

>>> from mpp import Call, Runtime
>>> Runtime().call(Call("ghost-browser/read", {"html": "<title>Tides</title>"})).data["title"]
'Tides'
"""

from mpp._call import Approver, Call, Envelope
from mpp._runtime import Api, Runtime
from mpp._values import ApprovalRequest, CallSummary, Error, Listing, PackageInfo, Progress, Tool

__all__ = [
    "Api",
    "ApprovalRequest",
    "Approver",
    "Call",
    "CallSummary",
    "Envelope",
    "Error",
    "Listing",
    "PackageInfo",
    "Progress",
    "Runtime",
    "Tool",
]
