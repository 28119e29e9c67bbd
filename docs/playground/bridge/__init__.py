"""The interface between the playground's JavaScript and minitree.

A request contains the page's whole state, so a new worker can handle it after one was terminated.
In a response, minitree has escaped the values whose keys end in `html` or `svg`. All other strings
are plain text.
"""

from bridge.dispatch import handle_request as handle_request
